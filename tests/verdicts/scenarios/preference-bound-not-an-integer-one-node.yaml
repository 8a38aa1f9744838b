# One feasible node is taken unscored, so the bad bound goes unnoticed.
---
kind: Node
metadata: {name: a, labels: {kubernetes.io/hostname: a}}
status: {allocatable: {cpu: '4', memory: 8Gi, pods: '9'}}
---
kind: Pod
metadata: {name: target}
spec:
  containers: [{name: c, image: 'app:1'}]
  affinity:
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 1, preference: {matchExpressions: [{key: pool, operator: Exists}]}}
        - {weight: 1, preference: {matchExpressions: [{key: pool, operator: Exists}, {key: cores, operator: Gt, values: ['1.5']}]}}
