# Older API servers store a value that no label can have. The term then matches nothing, even under NotIn.
---
kind: Node
metadata: {name: a}
status: {allocatable: {pods: '9'}}
---
kind: Pod
metadata: {name: target}
spec:
  containers: [{name: c, image: 'app:1'}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: NotIn, values: ['a, b']}]}]
