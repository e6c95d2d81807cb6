# Spring Boot's keys. A variable wins over this file: ELASTICJOB_JOBS_STOCK_SYNC_JOB_CRON, for example.
elasticjob:
  reg-center:
    server-lists: localhost:2181
    namespace: inventory-sync
  jobs:
    stockSyncJob:
      cron: 0/10 * * * * ?
      sharding-total-count: 4
      sharding-item-parameters: 0=A,1=B,2=C,3=D
      failover: true
      timeout-milliseconds: 300000
      props:
        # A larger loss is more likely a Redis that lost its data than a warehouse that lost its goods.
        maxRemovedPercent: 50
  tracing:
    url: ${MYSQL_URL}
    retention-days: 7
  metrics:
    prometheus: true
