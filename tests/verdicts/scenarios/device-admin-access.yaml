# Admin access takes a device that another claim holds.
---
kind: Namespace
metadata: {name: default, labels: {resource.kubernetes.io/admin-access: 'true'}}
---
kind: Node
metadata: {name: a, labels: {kubernetes.io/hostname: a}}
status: {allocatable: {cpu: '4', memory: 8Gi, pods: '9'}}
---
kind: Node
metadata: {name: b, labels: {kubernetes.io/hostname: b}}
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
metadata: {name: holder}
spec:
  devices:
    requests:
      - name: r
        exactly: {deviceClassName: gpu}
status: {allocation: {devices: {results: [{request: r, driver: gpu.example, pool: a, device: g0}]}}}
---
kind: ResourceClaim
metadata: {name: wanted}
spec:
  devices:
    requests:
      - name: r
        exactly: {deviceClassName: gpu, adminAccess: true}
---
kind: Pod
metadata: {name: target}
spec:
  containers: [{name: c, image: 'app:1'}]
  resourceClaims: [{name: a, resourceClaimName: wanted}]
