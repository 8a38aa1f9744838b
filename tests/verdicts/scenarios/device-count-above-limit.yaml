# A claim holds at most 32 devices.
---
kind: Node
metadata: {name: a, labels: {kubernetes.io/hostname: a}}
status: {allocatable: {cpu: '4', memory: 8Gi, pods: '9'}}
---
kind: DeviceClass
metadata: {name: gpu}
spec: {}
---
kind: ResourceSlice
metadata: {name: a}
spec:
  driver: gpu.example
  nodeName: a
  pool: {name: a, generation: 1, resourceSliceCount: 1}
  devices: [{name: g0}]
---
kind: ResourceClaim
metadata: {name: wanted}
spec:
  devices:
    requests:
      - name: r
        exactly: {deviceClassName: gpu, count: 33}
---
kind: Pod
metadata: {name: target}
spec:
  containers: [{name: c, image: 'app:1'}]
  resourceClaims: [{name: a, resourceClaimName: wanted}]
