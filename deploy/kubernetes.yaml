# The sample on Kubernetes; docs/deploying.md explains the choices. Set the image and ZooKeeper's address, and first:
#   kubectl create secret generic inventory-sync --from-literal=REDIS_URL=... --from-literal=MYSQL_URL=...
apiVersion: apps/v1
kind: Deployment
metadata:
  name: inventory-sync
spec:
  replicas: 3
  minReadySeconds: 5
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels: { app: inventory-sync }
  template:
    metadata:
      labels: { app: inventory-sync }
      annotations:
        prometheus.io/scrape: 'true'
        prometheus.io/port: '3000'
    spec:
      # shutdownGraceMilliseconds (25 s), then time for aborted runs to return and for outcomes to be stored.
      terminationGracePeriodSeconds: 40
      # The pod's pause container becomes process 1, and reaps child processes.
      shareProcessNamespace: true
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: inventory-sync }
      containers:
        - name: inventory-sync
          image: inventory-sync:0.1.0
          ports:
            - { name: http, containerPort: 3000 }
          envFrom:
            - secretRef: { name: inventory-sync }
          env:
            - name: ELASTICJOB_REG_CENTER_SERVER_LISTS
              value: zk-0.zk:2181,zk-1.zk:2181,zk-2.zk:2181
            - name: ELASTICJOB_ENVIRONMENT
              value: production
          startupProbe:
            httpGet: { path: /health/live, port: http }
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: { path: /health/live, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /health/ready, port: http }
            timeoutSeconds: 6
          resources:
            # For the application and its keeper process. No CPU limit: throttling delays ZooKeeper's heartbeats.
            requests: { cpu: 250m, memory: 256Mi }
            limits: { memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: inventory-sync
spec:
  maxUnavailable: 1
  # An outage of Redis or MySQL makes every pod unready, which must not block the draining of a node.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app: inventory-sync }
