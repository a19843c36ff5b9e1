# A whole Prometheus configuration, or the two parts to add to yours.
rule_files:
  - alerts.yaml

scrape_configs:
  - job_name: detent
    # The file holds one of Detent's keys, and nothing else.
    authorization:
      credentials_file: /etc/prometheus/detent-key
    static_configs:
      - targets: ["127.0.0.1:7770"]
