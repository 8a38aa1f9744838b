# The plugin that fails on the nominated node joins the reason of the nodes that were left out.
---
kind: Node
metadata: {name: a, labels: {kubernetes.io/hostname: a}}
status: {allocatable: {cpu: '1', pods: '9'}}
---
kind: Node
metadata: {name: b, labels: {kubernetes.io/hostname: b}}
status: {allocatable: {cpu: '1', pods: '9'}}
spec: {unschedulable: true}
---
kind: Node
metadata: {name: c, labels: {kubernetes.io/hostname: c}}
status: {allocatable: {cpu: '1', pods: '9'}}
---
kind: Pod
metadata: {name: target}
spec:
  containers: [{name: c, image: 'app:1', resources: {requests: {cpu: '2'}}}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [a]}]}]
status: {nominatedNodeName: a}
