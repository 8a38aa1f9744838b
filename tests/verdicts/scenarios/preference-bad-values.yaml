# Preferred terms escape the validation of label values.
---
kind: Node
metadata: {name: a, labels: {kubernetes.io/hostname: a}}
status: {allocatable: {cpu: '4', memory: 8Gi, pods: '9'}}
---
kind: Node
metadata: {name: b, labels: {kubernetes.io/hostname: b}}
status: {allocatable: {cpu: '4', memory: 8Gi, pods: '9'}}
---
kind: Pod
metadata: {name: target}
spec:
  containers: [{name: c, image: 'app:1'}]
  affinity:
    nodeAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 1, preference: {matchExpressions: [{key: pool, operator: In, values: [fine, 'a, b']}]}}
