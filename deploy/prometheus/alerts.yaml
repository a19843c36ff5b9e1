groups:
  - name: detent
    rules:
      - alert: DetentDown
        expr: up{job="detent"} == 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: Detent does not answer at --metrics-listen.

      - alert: DetentStoreFailing
        expr: detent_worlds_unavailable > 0 or increase(detent_store_failures_total[5m]) > 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: Callers get 503 because the store fails. The log has the cause.

      - alert: DetentConsumerBehind
        expr: detent_consumer_backlog_max / ignoring (flag) detent_limit{flag="max-backlog"} > 0.5
        for: 5m
        labels: { severity: page }
        annotations:
          summary: A consumer is not acknowledging. At the limit, its world refuses to give items.

      # A match that ends with a few grants unread never comes near the limit above.
      - alert: DetentLootStranded
        expr: max by (job) (detent_consumer_backlog_age_seconds_max) > 300
        for: 1m
        labels: { severity: page }
        annotations:
          summary: A grant has waited five minutes for its consumer. GET /v1/worlds?backlog=true lists the worlds.

      - alert: DetentFlushesSlow
        expr: histogram_quantile(0.99, rate(detent_flush_duration_seconds_bucket[5m])) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One flush in a hundred takes over 100 ms, and every press waits for a flush.

      - alert: DetentSheddingConnections
        expr: increase(detent_connections_shed_total[5m]) > 0
        labels: { severity: warning }
        annotations:
          summary: Connections are turned away. Raise --max-connections or the descriptor limit.

      - alert: DetentWorldAtLimit
        expr: rate(detent_limit_met_total{limit!~".*-rate"}[5m]) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The world "{{ $labels.world }}" keeps meeting the limit {{ $labels.limit }}.

      - alert: DetentReceiptsFilling
        expr: detent_receipt_bytes / ignoring (flag) detent_limit{flag="max-receipt-bytes"} > 0.8
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: At the limit, requests with new ids get 429.

      - alert: DetentKeysNotReloaded
        expr: increase(detent_key_reload_failures_total[1h]) > 0
        labels: { severity: warning }
        annotations:
          summary: The key file changed and could not be used, so the old keys are still live.
