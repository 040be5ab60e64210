global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [rules.yml]

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]

scrape_configs:
  - job_name: nearwatch-server
    static_configs:
      - targets: ["server:8000"]
  # Compose gives the name one address for each running worker.
  - job_name: nearwatch-worker
    dns_sd_configs:
      - {names: [worker], type: A, port: 9400, refresh_interval: 15s}
