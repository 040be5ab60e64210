# For `promtool test rules`. Each case lists every rule that fires, so it also shows that the others are quiet.
rule_files: [../../deploy/prometheus/rules.yml]
evaluation_interval: 1m

tests:
  - name: a healthy deployment, with a restart and a few bad events
    interval: 1m
    input_series:
      - {series: 'up{job="nearwatch-server", instance="a"}', values: 1x60}
      - {series: 'up{job="nearwatch-server", instance="b"}', values: 0x60}
      - {series: 'up{job="nearwatch-worker"}', values: 1x27 0 0 1x30}
      - {series: nearwatch_store_up, values: 1x60}
      - {series: nearwatch_lag_seconds, values: 9x27 70 130 9x30}
      - {series: nearwatch_router_lag_messages, values: 0x20 500000x9 0x30}
      - {series: nearwatch_lost_messages_total, values: 7x60}
      - {series: nearwatch_events_total, values: 0+100x60}
      - {series: nearwatch_rejections_total, values: 0+2x60}
      - {series: nearwatch_alert_outbox, values: 0x29 3 0x30}
      - {series: 'nearwatch_alert_latency_seconds_bucket{le="0.1"}', values: 0+1x60}
      - {series: 'nearwatch_alert_latency_seconds_bucket{le="+Inf"}', values: 0+1x60}
      - {series: 'nearwatch_alert_receiver_up{receiver="ops"}', values: 1x26 0x3 1x30}
      - {series: 'nearwatch_alert_queue_refused{receiver="ops"}', values: 0x60}
      - {series: 'nearwatch_alert_notices_dropped_total{receiver="ops"}', values: 0x60}
      - {series: 'nearwatch_http_requests_total{status="200"}', values: 0+100x60}
      - {series: 'nearwatch_http_requests_total{status="503", route="/healthz"}', values: 0+50x60}
      - {series: 'nearwatch_risk_score_drift{jurisdiction="north"}', values: 0.3x60}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[1h])
        eval_time: 1h
        exp_samples: []

  - name: nothing answers, and the workers' name no longer resolves
    interval: 1m
    input_series:
      - {series: 'up{job="nearwatch-server"}', values: 1x4 0x10}
      - {series: 'up{job="nearwatch-worker"}', values: 1x4 stale}
    promql_expr_test:
      - expr: &firing count by (alertname, receiver, jurisdiction) (ALERTS{alertstate="firing"})
        eval_time: 7m
        exp_samples:
          - {labels: '{alertname="NearwatchServerDown"}', value: 1}
          - {labels: '{alertname="NearwatchNoWorkers"}', value: 1}

  - name: the store is down
    interval: 1m
    input_series:
      - &server {series: 'up{job="nearwatch-server"}', values: 1x1500}
      - &worker {series: 'up{job="nearwatch-worker"}', values: 1x1500}
      - {series: nearwatch_store_up, values: 1 0x5}
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples:
          - {labels: '{alertname="NearwatchStoreDown"}', value: 1}

  - name: processing falls behind until Kafka deletes messages
    interval: 1m
    input_series:
      - *server
      - *worker
      - {series: nearwatch_lag_seconds, values: 0+60x30}
      - {series: nearwatch_router_lag_messages, values: 0+50000x30}
      - {series: nearwatch_lost_messages_total, values: 0x25 40x4}
      - {series: nearwatch_alert_outbox, values: 0+1x30}
      - {series: 'nearwatch_alert_latency_seconds_bucket{le="15"}', values: 0x30}
      - {series: 'nearwatch_alert_latency_seconds_bucket{le="60"}', values: 0+1x30}
      - {series: 'nearwatch_alert_latency_seconds_bucket{le="+Inf"}', values: 0+1x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="NearwatchProcessingStalled"}', value: 1}
          - {labels: '{alertname="NearwatchBacklog"}', value: 1}
          - {labels: '{alertname="NearwatchMessagesLost"}', value: 1}
          - {labels: '{alertname="NearwatchAlertsStuck"}', value: 1}
          - {labels: '{alertname="NearwatchAlertsSlow"}', value: 1}

  - name: a feed changes its format, and requests fail
    interval: 1m
    input_series:
      - *server
      - *worker
      - {series: nearwatch_events_total, values: 500x30}
      - {series: 'nearwatch_rejections_total{reason="bad_time"}', values: 0+2x30}
      - {series: 'nearwatch_http_requests_total{status="200"}', values: 0+90x30}
      - {series: 'nearwatch_http_requests_total{status="500"}', values: 0+10x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="NearwatchManyRejections"}', value: 1}
          - {labels: '{alertname="NearwatchServerErrors"}', value: 1}

  - name: one receiver is gone and another is choosy
    interval: 1m
    input_series:
      - *server
      - *worker
      - {series: 'nearwatch_alert_receiver_up{receiver="mail"}', values: 0x20}
      - {series: 'nearwatch_alert_receiver_up{receiver="hook"}', values: 1x20}
      - {series: 'nearwatch_alert_notices_dropped_total{receiver="mail"}', values: 0x10 2x9}
      - {series: 'nearwatch_alert_queue_refused{receiver="hook"}', values: 1x14 0 1x4}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="NearwatchReceiverDown", receiver="mail"}', value: 1}
          - {labels: '{alertname="NearwatchNoticesDropped", receiver="mail"}', value: 1}
          - {labels: '{alertname="NearwatchReceiverRefusing", receiver="hook"}', value: 1}

  - name: scores drift for a day
    interval: 1m
    input_series:
      - *server
      - *worker
      - {series: 'nearwatch_risk_score_drift{jurisdiction="north"}', values: 0.3x1500}
      - {series: 'nearwatch_risk_score_drift{jurisdiction="south"}', values: 0.1x1500}
    promql_expr_test:
      - expr: *firing
        eval_time: 1d
        exp_samples:
          - {labels: '{alertname="NearwatchRiskScoresDrifting", jurisdiction="north"}', value: 1}
