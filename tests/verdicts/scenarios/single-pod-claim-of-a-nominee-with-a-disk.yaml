# An inline disk keeps the plugin from skipping, so the nominated pod counts.
---
kind: Node
metadata: {name: a, labels: {kubernetes.io/hostname: a}}
status: {allocatable: {cpu: '1', pods: '9'}}
---
kind: PersistentVolume
metadata: {name: disk}
spec:
  accessModes: [ReadWriteOncePod]
  capacity: {storage: 1Gi}
  csi: {driver: disk.example.com, volumeHandle: disk}
  claimRef: {namespace: default, name: data}
---
kind: PersistentVolumeClaim
metadata: {name: data, annotations: {pv.kubernetes.io/bind-completed: 'yes'}}
spec: {accessModes: [ReadWriteOncePod], volumeName: disk, resources: {requests: {storage: 1Gi}}}
status: {phase: Bound}
---
kind: Pod
metadata: {name: nominee}
spec:
  schedulingGates: [{name: example.com/hold}]
  containers: [{name: c, image: 'app:1'}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
status: {nominatedNodeName: a}
---
kind: Pod
metadata: {name: target}
spec:
  containers: [{name: c, image: 'app:1'}]
  volumes:
    - {name: data, persistentVolumeClaim: {claimName: data}}
    - {name: disk, iscsi: {targetPortal: 'store:3260', iqn: 'iqn.2026-01.example:disk', lun: 0}}
