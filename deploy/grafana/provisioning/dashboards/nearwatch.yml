apiVersion: 1
providers:
  - name: nearwatch
    type: file
    options:
      path: /etc/grafana/dashboards
