# Example rules for the metrics in docs/monitoring.md. docs/alerts.md says what to do about each kind of alert.
groups:
  - name: elasticjob
    rules:
      - alert: ElasticJobRunsFailing
        expr: sum by (job_namespace, job_name) (increase(elasticjob_runs_total{status=~"failed|timed-out|lost"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: 'Attempts of {{ $labels.job_name }} failed, timed out or were lost in the last 15 minutes'

      - alert: ElasticJobFireTimesMissed
        expr: sum by (job_namespace, job_name) (increase(elasticjob_runs_total{status="missed"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.job_name }} missed fire times in the last 15 minutes'

      # When every instance is gone only a standalone console still reports this and the next.
      - alert: ElasticJobOverdue
        expr: max by (job_namespace, job_name) (elasticjob_job_overdue_seconds) > 120
        labels: { severity: critical }
        annotations:
          summary: 'No instance has started {{ $labels.job_name }}, which was due {{ $value | humanizeDuration }} ago'

      - alert: ElasticJobWithoutInstances
        expr: max by (job_namespace) (elasticjob_jobs{status="no-instances"}) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $value }} jobs in {{ $labels.job_namespace }} have no live instance'

      # Copy this rule for each job that matters, with a little more than its period.
      - alert: ElasticJobNoRecentSuccess
        expr: >-
          time() - max by (job_namespace, job_name)
          (max_over_time(elasticjob_last_success_timestamp_seconds{job_name="stockSyncJob"}[7d])) > 600
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.job_name }} last succeeded {{ $value | humanizeDuration }} ago'

      - alert: ElasticJobStartsLate
        expr: >-
          histogram_quantile(0.99,
          sum by (job_namespace, job_name, le) (rate(elasticjob_run_lag_seconds_bucket[10m]))) > 10
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'Runs of {{ $labels.job_name }} start more than 10 seconds late'

      - alert: ElasticJobRegistryDisconnected
        expr: elasticjob_registry_connected == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} cannot reach ZooKeeper and starts no run'

      - alert: ElasticJobHistoryDropped
        expr: increase(elasticjob_history_dropped_rows_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} dropped history rows'
