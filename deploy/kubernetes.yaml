# Three replicas behind nginx. A schema validator accepts this, and it has never been run.
# It needs an image of the Dockerfile, a Redis, and these:
#   kubectl create configmap tabhand --from-file=tabhand.toml --from-file=nginx.conf
#   kubectl create secret generic tabhand --from-env-file=FILE
# FILE sets TABHAND_STATE_STORE, TABHAND_STATE_KEY, TABHAND_MCP_TOKEN, SHOP_TOKEN and SUPPORT_TOKEN.
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: tabhand }
spec:
  serviceName: tabhand
  replicas: 3
  selector: { matchLabels: { app: tabhand } }
  template:
    metadata: { labels: { app: tabhand } }
    spec:
      # Longer than timeouts.drain.
      terminationGracePeriodSeconds: 45
      # Their variables begin with TABHAND_ too.
      enableServiceLinks: false
      automountServiceAccountToken: false
      containers:
        - name: tabhand
          image: tabhand
          args: [mcp, --http, '0.0.0.0:8931', --config, /etc/tabhand/tabhand.toml]
          envFrom: [{ secretRef: { name: tabhand } }]
          env:
            - name: TABHAND_MCP_REPLICA
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
          livenessProbe: { httpGet: { path: /health, port: 8931 }, timeoutSeconds: 5 }
          readinessProbe: { httpGet: { path: /ready, port: 8931 }, timeoutSeconds: 5 }
          resources: { requests: { cpu: '2', memory: 4Gi } }
          volumeMounts:
            - { name: config, mountPath: /etc/tabhand }
            - { name: shm, mountPath: /dev/shm }
      volumes:
        - { name: config, configMap: { name: tabhand } }
        - { name: shm, emptyDir: { medium: Memory } }
# Each replica has an address of its own that lasts. A full one is not ready, and must still get its tasks' calls.
---
apiVersion: v1
kind: Service
metadata: { name: tabhand-0 }
spec:
  selector: { statefulset.kubernetes.io/pod-name: tabhand-0 }
  publishNotReadyAddresses: true
  ports: [{ port: 8931 }]
---
apiVersion: v1
kind: Service
metadata: { name: tabhand-1 }
spec:
  selector: { statefulset.kubernetes.io/pod-name: tabhand-1 }
  publishNotReadyAddresses: true
  ports: [{ port: 8931 }]
---
apiVersion: v1
kind: Service
metadata: { name: tabhand-2 }
spec:
  selector: { statefulset.kubernetes.io/pod-name: tabhand-2 }
  publishNotReadyAddresses: true
  ports: [{ port: 8931 }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: tabhand-nginx }
spec:
  replicas: 2
  selector: { matchLabels: { app: tabhand-nginx } }
  template:
    metadata: { labels: { app: tabhand-nginx } }
    spec:
      containers:
        - name: nginx
          image: nginx:1
          volumeMounts: [{ name: config, mountPath: /etc/nginx/nginx.conf, subPath: nginx.conf }]
      volumes: [{ name: config, configMap: { name: tabhand } }]
---
apiVersion: v1
kind: Service
metadata: { name: tabhand }
spec:
  selector: { app: tabhand-nginx }
  ports: [{ port: 8080 }]
