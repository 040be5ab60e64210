# About the monitor itself. Alerts about places and people come from nearwatch, not from these rules.
# Every server reports the same figures from the store, hence `max` and `min` where `sum` might be expected.
groups:
  - name: nearwatch
    rules:
      - alert: NearwatchServerDown
        expr: absent(up{job="nearwatch-server"} == 1)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No server answers, so no alert is being delivered.
          description: Read the server's log. Alerts wait in the store meanwhile.

      - alert: NearwatchNoWorkers
        expr: absent(up{job="nearwatch-worker"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No worker answers, so no event is being processed.
          description: Read the workers' logs. Events wait in Kafka until its retention passes.

      - alert: NearwatchStoreDown
        expr: max(nearwatch_store_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The store does not answer.
          description: Run `nearwatch doctor`. Work resumes by itself when the store is back.

      - alert: NearwatchProcessingStalled
        expr: max(nearwatch_lag_seconds) > 60
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A partition is more than a minute behind.
          description: Check Kafka, the workers' /healthz, and whether Redis is full.

      - alert: NearwatchBacklog
        expr: sum(nearwatch_router_lag_messages) > 100000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Events have been arriving faster than they are read.
          description: Add workers, up to one for each partition.

      - alert: NearwatchMessagesLost
        expr: max(increase(nearwatch_lost_messages_total[1h])) > 0
        labels: {severity: critical}
        annotations:
          summary: Kafka deleted messages before they were read.
          description: Send that period's events again; duplicates change nothing.

      - alert: NearwatchManyRejections
        expr: |
          max(sum by (instance) (increase(nearwatch_rejections_total[15m]))) > 10
          and max(sum by (instance) (increase(nearwatch_rejections_total[15m])))
            > 0.05 * max(sum by (instance) (increase(nearwatch_events_total[15m])))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: More than one event in twenty is being rejected.
          description: A feed may have changed its format. The rejections in the store give the reasons.

      - alert: NearwatchAlertsStuck
        expr: min(nearwatch_alert_outbox) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Alerts are being raised and not taken over.
          description: Read the server's log, and check whether the store is full.

      - alert: NearwatchAlertsSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(nearwatch_alert_latency_seconds_bucket[15m]))) > 15
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Alerts are appearing more than 15 s after their events arrive.
          description: Look for a backlog or a slow disk.

      - alert: NearwatchReceiverDown
        expr: min by (receiver) (nearwatch_alert_receiver_up) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The receiver {{ $labels.receiver }} cannot be reached.
          description: "`nearwatch alerts receivers` gives the last error. Its notices are kept and retried."

      - alert: NearwatchReceiverRefusing
        expr: max by (receiver) (max_over_time(nearwatch_alert_queue_refused[2m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The receiver {{ $labels.receiver }} is refusing some notices.
          description: "`nearwatch alerts receivers` gives the last error. They are offered again every 5 minutes."

      - alert: NearwatchNoticesDropped
        expr: sum by (receiver) (increase(nearwatch_alert_notices_dropped_total[1h])) > 0
        labels: {severity: critical}
        annotations:
          summary: Notices for {{ $labels.receiver }} were given up on.
          description: Mend or remove the receiver. The alerts are still in the console.

      - alert: NearwatchServerErrors
        expr: |
          sum(rate(nearwatch_http_requests_total{status=~"5..", route!="/healthz"}[5m]))
            > 0.05 * sum(rate(nearwatch_http_requests_total[5m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than one request in twenty is failing.
          description: Read the server's log.

      - alert: NearwatchRiskScoresDrifting
        expr: max by (jurisdiction) (nearwatch_risk_score_drift) > 0.25
        for: 1d
        labels: {severity: warning}
        annotations:
          summary: Risk scores in {{ $labels.jurisdiction }} have moved far from those seen in training.
          description: Check the supervision feed, and evaluate the model on recent data.
