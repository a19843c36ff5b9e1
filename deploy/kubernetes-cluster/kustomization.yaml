# A cluster on a PostgreSQL of your own. No secret is kept here, so make these two first:
#
#   kubectl create secret generic detent-keys --from-literal=keys="$(openssl rand -hex 32)"
#   kubectl create secret generic detent-store --from-literal=url=postgres://USER:PASSWORD@HOST/DATABASE
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - service.yaml
  - deployment.yaml
  - disruption-budget.yaml

labels:
  - pairs:
      app.kubernetes.io/name: detent
    includeSelectors: true

# Add newName and newTag for the registry that you pushed the image to.
images:
  - name: detent

configMapGenerator:
  - name: detent-settings
    literals:
      - DETENT_KEY_FILE=/etc/detent/keys
      # The ingress. The service has no outside address, so its callers are on the cluster's own
      # network. Narrow this to the ingress's range if you know it.
      - DETENT_TRUSTED_PROXY=10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,100.64.0.0/10,fc00::/7
      # For Prometheus, with no key. It is a port of the pod, and not of the service.
      - DETENT_METRICS_LISTEN=[::]:9770
      # Long enough for the pod to be taken out of the service before it stops answering.
      - DETENT_DRAIN_DELAY_MS=3000
