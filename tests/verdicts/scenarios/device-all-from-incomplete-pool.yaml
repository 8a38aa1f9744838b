# One of two slices is published.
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
  pool: {name: a, generation: 1, resourceSliceCount: 2}
  devices: [{name: g0}]
---
kind: ResourceClaim
metadata: {name: wanted}
spec:
  devices:
    requests:
      - name: r
        exactly: {deviceClassName: gpu, allocationMode: All}
---
kind: Pod
metadata: {name: target}
spec:
  containers: [{name: c, image: 'app:1'}]
  resourceClaims: [{name: a, resourceClaimName: wanted}]
