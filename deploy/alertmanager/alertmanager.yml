# Both receivers are empty: alerts show on Alertmanager's page, and reach nobody until you fill them in.
route:
  receiver: whoever-runs-it  # the rules about the monitor itself
  group_by: [alertname]
  routes:
    - matchers: ['service="nearwatch"']  # alerts about places and people
      receiver: control-room
      group_by: [jurisdiction, alertname]
      group_wait: 10s
      group_interval: 1m
      repeat_interval: 12h

inhibit_rules:
  # A cause is enough; its consequences need not be announced too.
  - source_matchers: ['alertname=~"NearwatchStoreDown|NearwatchNoWorkers"']
    target_matchers: ['alertname=~"NearwatchProcessingStalled|NearwatchBacklog|NearwatchAlertsStuck"']

receivers:
  - name: whoever-runs-it
  - name: control-room
