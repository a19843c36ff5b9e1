apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: detent
spec:
  serviceName: detent
  # One SQLite file has one writer. A second replica would be a second service with other worlds.
  replicas: 1
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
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
          ports:
            - name: http
              containerPort: 7770
            - name: metrics
              containerPort: 9770
          # Nothing is answered until the worlds are loaded, which this allows ten minutes.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 300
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
            - { name: data, mountPath: /data }
            # A whole folder and no subPath, so that a change of the secret arrives.
            - { name: keys, mountPath: /etc/detent, readOnly: true }
      volumes:
        - name: keys
          secret:
            secretName: detent-keys
            defaultMode: 0440
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 10Gi
