# The scheduler keeps a node's ports as a set, so evicting one of two holders seems to free the port.
---
kind: PriorityClass
metadata: {name: high}
value: 1000
---
kind: Node
metadata: {name: a}
status: {allocatable: {pods: '9'}}
---
kind: Pod
metadata: {name: stays}
spec: {nodeName: a, priorityClassName: high, containers: [{name: c, image: 'app:1', ports: [{containerPort: 80, hostPort: 80}]}]}
---
kind: Pod
metadata: {name: goes}
spec: {nodeName: a, containers: [{name: c, image: 'app:1', ports: [{containerPort: 80, hostPort: 80}]}]}
---
kind: Pod
metadata: {name: target}
spec: {priorityClassName: high, containers: [{name: c, image: 'app:1', ports: [{containerPort: 80, hostPort: 80}]}]}
