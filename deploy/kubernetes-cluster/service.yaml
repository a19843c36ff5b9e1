apiVersion: v1
kind: Service
metadata:
  name: detent
spec:
  ports:
    - name: http
      port: 7770
      targetPort: http
