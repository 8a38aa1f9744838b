# All that `kubectl why-pending` ever asks for. It needs no Secret and no ConfigMap, and never writes or watches.
#   kubectl apply -f krew/cluster-role.yaml
#   kubectl create clusterrolebinding why-pending --clusterrole=why-pending --group=ON_CALL_GROUP
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: why-pending
rules:
  - apiGroups: [""]
    resources:
      - nodes
      - pods
      - namespaces
      - events
      - services
      - replicationcontrollers
      - limitranges
      - resourcequotas
      - persistentvolumeclaims
      - persistentvolumes
    verbs: [list]
  - apiGroups: [apps]
    resources: [deployments, replicasets, statefulsets, daemonsets]
    verbs: [list]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [list]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [list]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csinodes, csidrivers, csistoragecapacities, volumeattachments]
    verbs: [list]
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaims, resourceclaimtemplates, deviceclasses, resourceslices]
    verbs: [list]
