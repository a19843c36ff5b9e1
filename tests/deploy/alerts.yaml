# For `promtool test rules`. All is well for 20 minutes, and then everything goes wrong.
rule_files: [../../deploy/prometheus/alerts.yaml]

tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="detent"}', values: 1+0x20 0+0x20 }
      - { series: detent_worlds_unavailable, values: 0+0x20 1+0x20 }
      - { series: detent_consumer_backlog_max, values: 40+0x20 60+0x20 }
      - { series: detent_consumer_backlog_age_seconds_max, values: 2+0x20 60+60x20 }
      - { series: 'detent_limit{flag="max-backlog"}', values: 100+0x41 }
      - { series: detent_receipt_bytes, values: 700+0x20 900+0x20 }
      - { series: 'detent_limit{flag="max-receipt-bytes"}', values: 1000+0x41 }
      - { series: 'detent_flush_duration_seconds_bucket{le="0.1"}', values: 0+9x20 180+0x20 }
      - { series: 'detent_flush_duration_seconds_bucket{le="0.25"}', values: 0+9x41 }
      - { series: 'detent_flush_duration_seconds_bucket{le="+Inf"}', values: 0+9x41 }
      - { series: detent_connections_shed_total, values: 0+0x20 1+1x20 }
      - { series: 'detent_limit_met_total{world="w",limit="max-unread-bytes"}', values: 1+0x20 2+1x20 }
      - { series: 'detent_limit_met_total{world="w",limit="player-rate"}', values: 1+1x41 }
      - { series: detent_key_reload_failures_total, values: 0+0x20 1+0x20 }
    promql_expr_test:
      - expr: count(ALERTS)
        eval_time: 20m
        exp_samples: []
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 40m
        exp_samples: [{ labels: "{}", value: 9 }]
