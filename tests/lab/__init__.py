"""A real Kubernetes control plane on loopback, and the means to hold the plugin against it."""
