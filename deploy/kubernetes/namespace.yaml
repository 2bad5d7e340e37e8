apiVersion: v1
kind: Namespace
metadata:
  name: clbench
  labels:
    # The agent shares the node's lock folder and process ids. The other pods meet `restricted`.
    pod-security.kubernetes.io/enforce: privileged
