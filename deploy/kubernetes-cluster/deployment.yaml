apiVersion: apps/v1
kind: Deployment
metadata:
  name: detent
spec:
  replicas: 3
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: detent }
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: detent
          image: detent
          envFrom:
            - configMapRef:
                name: detent-settings
          env:
            - name: DETENT_STORE
              valueFrom:
                secretKeyRef: { name: detent-store, key: url }
            # A pod's name does not resolve, so the others are given its address, of either family.
            - name: POD_IP
              valueFrom:
                fieldRef: { fieldPath: status.podIP }
            - name: DETENT_ADVERTISE
              value: "[$(POD_IP)]:7770"
          ports:
            - name: http
              containerPort: 7770
            - name: metrics
              containerPort: 9770
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          # It has two threads, so it cannot use more than two cores.
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { cpu: "2", memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            # A whole folder and no subPath, so that a change of the secret arrives.
            - { name: keys, mountPath: /etc/detent, readOnly: true }
      volumes:
        - name: keys
          secret:
            secretName: detent-keys
            defaultMode: 0440
