apiVersion: v1
kind: Service
metadata:
  name: clbench-dashboard
spec:
  selector: {app.kubernetes.io/name: clbench, app.kubernetes.io/component: dashboard}
  ports:
    - {name: http, port: 9632, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: clbench-dashboard
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: clbench, app.kubernetes.io/component: dashboard}
  template:
    metadata:
      labels: {app.kubernetes.io/name: clbench, app.kubernetes.io/component: dashboard,
               clbench/history: "true"}
    spec:
      # On the node of any other pod that has the history open.
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {clbench/history: "true"}
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 9631
        runAsGroup: 9631
        fsGroup: 9631
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: dashboard
          image: clbench
          command: [clbench-client]
          args: [serve]
          ports:
            - {name: http, containerPort: 9632}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
          resources:
            requests: {cpu: 50m, memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/clbench, readOnly: true}
            - {name: history, mountPath: /state}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: clbench-client}
        # Writable, because a reader of SQLite's log keeps its place in a file beside it.
        - name: history
          persistentVolumeClaim: {claimName: clbench-history}
        - name: tmp
          emptyDir: {}
