import com.google.gson.JsonObject;
import com.zaxxer.hikari.HikariDataSource;
import javax.sql.DataSource;
import org.apache.shardingsphere.elasticjob.api.JobConfiguration;
import org.apache.shardingsphere.elasticjob.infra.pojo.JobConfigurationPOJO;
import org.apache.shardingsphere.elasticjob.lite.api.bootstrap.JobBootstrap;
import org.apache.shardingsphere.elasticjob.lite.api.bootstrap.impl.OneOffJobBootstrap;
import org.apache.shardingsphere.elasticjob.lite.api.bootstrap.impl.ScheduleJobBootstrap;
import org.apache.shardingsphere.elasticjob.reg.base.CoordinatorRegistryCenter;
import org.apache.shardingsphere.elasticjob.tracing.api.TracingConfiguration;

/** Starts a job as an application would. */
final class Jobs {
  static JobBootstrap start(CoordinatorRegistryCenter registry, JsonObject command) {
    JobConfiguration config = Fixture.GSON.fromJson(command.get("config"), JobConfigurationPOJO.class).toJobConfiguration();
    if (command.has("tracing")) {
      config.getExtraConfigurations().add(new TracingConfiguration<>("RDB", dataSource(command.getAsJsonObject("tracing"))));
    }
    String type = Fixture.text(command, "type");
    RecordingJob job = new RecordingJob(command.has("hold"));
    if (config.getCron() == null) {
      return type == null ? new OneOffJobBootstrap(registry, job, config) : new OneOffJobBootstrap(registry, type, config);
    }
    ScheduleJobBootstrap scheduled =
        type == null ? new ScheduleJobBootstrap(registry, job, config) : new ScheduleJobBootstrap(registry, type, config);
    scheduled.schedule();
    return scheduled;
  }

  private static DataSource dataSource(JsonObject tracing) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(Fixture.text(tracing, "url"));
    pool.setUsername(Fixture.text(tracing, "username"));
    pool.setPassword(Fixture.text(tracing, "password"));
    pool.setMaximumPoolSize(2);
    return pool;
  }
}
