# docs/kubernetes.md says what to set here, and how to make the two secrets.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: clbench
resources:
  - namespace.yaml
  - agent.yaml
  - nightly.yaml
  - dashboard.yaml
images:
  - name: clbench
    newName: clbench
    newTag: 1.0.0
configMapGenerator:
  - name: clbench-client
    files:
      - client.toml
      - lab.toml
