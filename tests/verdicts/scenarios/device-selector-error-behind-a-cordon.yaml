# The node with the failing device is refused by an earlier filter.
---
kind: Node
metadata: {name: a, labels: {kubernetes.io/hostname: a}}
status: {allocatable: {cpu: '4', memory: 8Gi, pods: '9'}}
---
kind: Node
metadata: {name: b, labels: {kubernetes.io/hostname: b}}
status: {allocatable: {cpu: '4', memory: 8Gi, pods: '9'}}
spec: {unschedulable: true}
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
  devices: [{name: g0, attributes: {numa: {int: 0}}}]
---
kind: ResourceSlice
metadata: {name: b}
spec:
  driver: gpu.example
  nodeName: b
  pool: {name: b, generation: 1, resourceSliceCount: 1}
  devices: [{name: g0}]
---
kind: ResourceClaim
metadata: {name: wanted}
spec:
  devices:
    requests:
      - name: r
        exactly: {deviceClassName: gpu, selectors: [{cel: {expression: 'device.attributes["gpu.example"].numa == 0'}}]}
---
kind: Pod
metadata: {name: target}
spec:
  containers: [{name: c, image: 'app:1'}]
  resourceClaims: [{name: a, resourceClaimName: wanted}]
