# A whole Prometheus configuration, or the two parts to add to yours.
rule_files:
  - alerts.yaml

scrape_configs:
  - job_name: detent
    # Detent's --metrics-listen, which needs no key. List every node of a cluster.
    static_configs:
      - targets: ["127.0.0.1:9770"]
