# One of the two named nodes exists. Up to 1.29.4 the other is an error.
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
        nodeSelectorTerms:
          - matchFields: [{key: metadata.name, operator: In, values: [a]}]
          - matchFields: [{key: metadata.name, operator: In, values: [absent]}]
