# Runs as it is beside `clbench-client serve`. For a Prometheus that exists, copy the job and the rules.
rule_files:
  - clbench.rules.yml

scrape_configs:
  - job_name: clbench
    # Results change once a night, but Prometheus forgets a series that is five minutes old.
    scrape_interval: 2m
    scrape_timeout: 1m
    static_configs:
      - targets: ["127.0.0.1:9632"]
