# In 1.29 two narrowings with nothing in common still go to preemption, which then fails with an error.
---
kind: PriorityClass
metadata: {name: high}
value: 1000
---
kind: Node
metadata: {name: a, labels: {kubernetes.io/hostname: a}}
status: {allocatable: {pods: '9'}}
---
kind: Node
metadata: {name: b, labels: {kubernetes.io/hostname: b}}
status: {allocatable: {pods: '9'}}
---
kind: PersistentVolume
metadata: {name: disk}
spec:
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  local: {path: /mnt/disk}
  nodeAffinity:
    required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [b]}]}]}
---
kind: PersistentVolumeClaim
metadata: {name: data, annotations: {pv.kubernetes.io/bind-completed: 'yes'}}
spec: {volumeName: disk, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
kind: Pod
metadata: {name: low}
spec: {nodeName: a, containers: [{name: c, image: 'app:1'}]}
---
kind: Pod
metadata: {name: target}
spec:
  priorityClassName: high
  containers: [{name: c, image: 'app:1'}]
  volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [a]}]}]
