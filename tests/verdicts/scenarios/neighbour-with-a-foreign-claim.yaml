# Counting a node's volumes trips over a pod whose ephemeral claim is not its own.
---
kind: Node
metadata: {name: a}
status: {allocatable: {pods: '9'}}
---
kind: CSINode
metadata: {name: a}
spec: {drivers: [{name: other.example.com, nodeID: a, allocatable: {count: 9}}]}
---
kind: StorageClass
metadata: {name: fast}
provisioner: disk.example.com
volumeBindingMode: WaitForFirstConsumer
---
kind: PersistentVolumeClaim
metadata: {name: neighbour-scratch}
spec: {accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 1Gi}}}
---
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 1Gi}}}
---
kind: Pod
metadata: {name: neighbour}
spec:
  nodeName: a
  containers: [{name: c, image: 'app:1'}]
  volumes:
    - name: scratch
      ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}
---
kind: Pod
metadata: {name: target}
spec:
  containers: [{name: c, image: 'app:1'}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
