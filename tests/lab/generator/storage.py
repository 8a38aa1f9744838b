"""Random storage: classes, volumes, claims, attach limits and inline disks."""
from __future__ import annotations

from ..api import Object
from .dice import HOSTNAME, ZONE, ZONES, Dice, make, nodes_where, owned_by

DRIVER = "disk.example.com"
_MIGRATED = {"kubernetes.io/aws-ebs": "ebs.csi.aws.com", "kubernetes.io/gce-pd": "pd.csi.storage.gke.io",
             "kubernetes.io/azure-disk": "disk.csi.azure.com", "kubernetes.io/cinder": "cinder.csi.openstack.org",
             "kubernetes.io/portworx-volume": "pxd.portworx.com"}
BETA_ZONE = "failure-domain.beta.kubernetes.io/zone"
_AZURE = "/subscriptions/s/resourcegroups/g/providers/microsoft.compute/disks/"
_PROVISIONERS = {"local": "kubernetes.io/no-provisioner", "fast": DRIVER, "ebs": "kubernetes.io/aws-ebs"}


def furnish(dice: Dice, nodes: list[Object], residents: list[Object], targets: list[list[Object]]) -> list[Object]:
    """Gives volumes to some of the pods, and returns the objects behind them."""
    store = _Store(dice, [node["metadata"]["name"] for node in nodes])
    for node in nodes:
        store.equip(node)
    for pod in residents:
        if dice.chance(0.5):
            store.objects += store.mount(pod)
    for target in targets:
        if dice.chance(0.9):
            target[:0] = store.mount(target[-1])
    return store.objects


class _Store:
    def __init__(self, dice: Dice, nodes: list[str]):
        self.dice, self.nodes = dice, nodes
        self.claims: dict[str, list[str]] = {"shop": [], "lab": []}
        self.objects = [make("StorageClass", "instant", provisioner=DRIVER),
                        make("CSIDriver", DRIVER, spec={"storageCapacity": dice.chance(0.5)})]
        for name, provisioner in _PROVISIONERS.items():
            allowed = [{"matchLabelExpressions": [{"key": ZONE, "values": dice.some(ZONES)}]}]
            self.objects.append(make("StorageClass", name, provisioner=provisioner,
                                     volumeBindingMode="WaitForFirstConsumer",
                                     **dice.maybe(0.3, allowedTopologies=allowed)))
        for zone in dice.some(ZONES, 1, 3):
            self.objects.append(make("CSIStorageCapacity", zone, "lab", storageClassName="fast",
                                     **dice.maybe(0.9, nodeTopology={"matchLabels": {ZONE: zone}}),
                                     **dice.maybe(0.9, capacity=dice.one("3Gi", "100Gi")),
                                     **dice.maybe(0.3, maximumVolumeSize=dice.one("2Gi", "50Gi"))))
        for _ in range(dice.randint(2, 7)):
            self._volume(dice.one("local", "local", "fast"), "Available" if dice.chance(0.8) else "Released")

    def equip(self, node: Object) -> None:
        dice, name, labels = self.dice, node["metadata"]["name"], node["metadata"]["labels"]
        if ZONE in labels and dice.chance(0.6):
            labels |= {dice.one(BETA_ZONE, "topology.ebs.csi.aws.com/zone", "topology.gke.io/zone"): labels[ZONE]}
        for limit in ("aws-ebs", "gce-pd", "azure-disk", f"csi-{DRIVER}"):
            node["status"]["allocatable"] |= dice.maybe(0.3, **{f"attachable-volumes-{limit}": dice.one("1", "2")})
        if dice.chance(0.75):
            drivers = [{"name": driver, "nodeID": name, **dice.maybe(0.75, allocatable={"count": dice.randint(0, 3)})}
                       for driver in dice.some((DRIVER, *_MIGRATED.values()), 2, 6)]
            migrated = {"storage.alpha.kubernetes.io/migrated-plugins": ",".join(dice.some(list(_MIGRATED), 2, 5))}
            self.objects.append(make("CSINode", name, metadata=dice.maybe(0.5, annotations=migrated),
                                     spec={"drivers": drivers}))

    def mount(self, pod: Object) -> list[Object]:
        """Adds volumes to `pod`; returns the claims that it owns."""
        dice, name, namespace = self.dice, pod["metadata"]["name"], pod["metadata"]["namespace"]
        volumes, owned = [], []
        for volume in ("v0", "v1", "v2")[:dice.one(1, 1, 2, 3)]:
            kind = dice.choices(["claim", "inline", "ephemeral"], [6, 3, 1.5])[0]
            if kind == "inline":
                source = dice.one(self._disk(f"{dice.randint(0, 3)}"), self._shared_disk(), {"csi": {"driver": DRIVER}})
            elif kind == "ephemeral":
                claim = self._claim(f"{name}-{volume}", namespace)
                misowned = name.startswith("target") and dice.chance(0.07)
                claim["metadata"] |= owned_by("Pod", "stranger" if misowned else name)
                owned += [claim] if dice.chance(0.95) else []
                source = {"ephemeral": {"volumeClaimTemplate": {"spec": {
                    "accessModes": ["ReadWriteOnce"], "resources": claim["spec"]["resources"]}}}}
            else:
                source = {"persistentVolumeClaim": {"claimName": self._claim_name(namespace)}}
            volumes.append({"name": volume, **source})
        pod["spec"]["volumes"] = volumes
        return owned

    def _claim_name(self, namespace: str) -> str:
        known = self.claims[namespace]
        if self.dice.chance(0.02):
            return "missing"
        if known and self.dice.chance(0.35):
            return self.dice.choice(known)
        known.append(f"data-{len(known)}")
        self.objects.append(self._claim(known[-1], namespace))
        return known[-1]

    def _claim(self, name: str, namespace: str) -> Object:
        dice = self.dice
        spec = {"accessModes": [dice.one("ReadWriteOnce", "ReadWriteOnce", "ReadWriteOnce", "ReadWriteOncePod")],
                "resources": {"requests": {"storage": f"{1024 + dice.unique()}Mi"}},
                "storageClassName": dice.choices([*_PROVISIONERS, "instant", "absent"], [6, 8, 4, 0.5, 0.3])[0]}
        claim = make("PersistentVolumeClaim", name, namespace, spec=spec)
        if dice.chance(0.55):
            spec["volumeName"] = self._volume("instant", "Bound", claim) if dice.chance(0.96) else "gone"
            claim["metadata"] |= dice.maybe(0.98, annotations={"pv.kubernetes.io/bind-completed": "yes"})
            claim["status"] = {"phase": "Bound" if dice.chance(0.98) else "Lost"}
        elif dice.chance(0.12):
            claim["metadata"]["annotations"] = {"volume.kubernetes.io/selected-node": dice.choice(self.nodes)}
        elif dice.chance(0.12):
            self._volume(str(spec["storageClassName"]), "Available", claim)
        else:
            spec |= dice.maybe(0.1, selector={"matchLabels": {"tier": "gold"}}) | dice.maybe(0.05, volumeMode="Block")
        if dice.chance(0.015):
            claim["metadata"] |= {"finalizers": ["example.com/hold"], "deletionTimestamp": "2026-01-02T00:00:00Z"}
        return claim

    def _disk(self, disk: str) -> Object:
        read_only = self.dice.maybe(0.4, readOnly=True)
        return self.dice.one({"awsElasticBlockStore": {"volumeID": f"vol-{disk}", **read_only}},
                             {"gcePersistentDisk": {"pdName": f"pd-{disk}", **read_only}},
                             {"azureDisk": {"diskName": disk, "diskURI": _AZURE + disk, "kind": "Managed"}},
                             {"cinder": {"volumeID": disk}}, {"portworxVolume": {"volumeID": disk}})

    def _shared_disk(self) -> Object:
        read_only = self.dice.maybe(0.4, readOnly=True)
        return self.dice.one(
            {"iscsi": {"targetPortal": "portal.example", "iqn": "iqn.2026-01.com.example:d", "lun": 0, **read_only}},
            {"rbd": {"monitors": self.dice.some(["m1", "m2", "m3"]), "image": "disk", **read_only}})

    def _volume(self, storage_class: str, phase: str, claim: Object | None = None) -> str:
        dice, serial = self.dice, self.dice.unique()
        name = f"pv-{serial}"
        source = self._disk(f"{serial:04}") if dice.chance(0.3) else {"csi": {"driver": DRIVER, "volumeHandle": name}}
        affinity = dice.one(nodes_where(HOSTNAME, *dice.some(self.nodes)), nodes_where(ZONE, *dice.some(ZONES)))
        spec = {"capacity": {"storage": f"{2048 + 2 * serial}Mi"}, "storageClassName": storage_class, **source,
                "accessModes": [dice.one("ReadWriteOnce", "ReadWriteOnce", "ReadWriteOnce", "ReadWriteOncePod")],
                **dice.maybe(0.1, volumeMode="Block"), **dice.maybe(0.5, nodeAffinity={"required": affinity})}
        if claim:
            spec["claimRef"] = {key: claim["metadata"][key] for key in ("name", "namespace")}
        zones = {dice.one(ZONE, BETA_ZONE): "__".join(dice.some(ZONES))}
        labels = dice.maybe(0.3, tier="gold") | dice.maybe(0.25, **zones)
        self.objects.append(make("PersistentVolume", name, metadata={"labels": labels}, spec=spec,
                                 status={"phase": phase}))
        if dice.chance(0.25):
            self.objects.append(make("VolumeAttachment", name, spec={
                "attacher": DRIVER, "nodeName": dice.choice(self.nodes), "source": {"persistentVolumeName": name}}))
        return name
