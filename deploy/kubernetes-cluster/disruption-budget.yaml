apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: detent
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: detent }
