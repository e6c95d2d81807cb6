import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import org.apache.shardingsphere.elasticjob.infra.handler.sharding.JobInstance;
import org.apache.shardingsphere.elasticjob.infra.pojo.JobConfigurationPOJO;
import org.apache.shardingsphere.elasticjob.infra.yaml.YamlEngine;
import org.apache.shardingsphere.elasticjob.lite.internal.snapshot.SnapshotService;
import org.apache.shardingsphere.elasticjob.lite.lifecycle.internal.operate.JobOperateAPIImpl;
import org.apache.shardingsphere.elasticjob.lite.lifecycle.internal.operate.ShardingOperateAPIImpl;
import org.apache.shardingsphere.elasticjob.lite.lifecycle.internal.settings.JobConfigurationAPIImpl;
import org.apache.shardingsphere.elasticjob.lite.lifecycle.internal.statistics.JobStatisticsAPIImpl;
import org.apache.shardingsphere.elasticjob.lite.lifecycle.internal.statistics.ServerStatisticsAPIImpl;
import org.apache.shardingsphere.elasticjob.lite.lifecycle.internal.statistics.ShardingStatisticsAPIImpl;
import org.apache.shardingsphere.elasticjob.reg.base.CoordinatorRegistryCenter;

/** The lifecycle API, which Java's console is built on, and the parsers behind it. */
final class Tools {
  private final CoordinatorRegistryCenter registry;

  Tools(CoordinatorRegistryCenter registry) {
    this.registry = registry;
  }

  Object obey(JsonObject command) throws Exception {
    String job = Fixture.text(command, "job");
    return switch (Fixture.text(command, "command")) {
      case "call" -> call(Fixture.text(command, "method"), command.getAsJsonArray("arguments"));
      case "config" -> describe(new JobConfigurationAPIImpl(registry).getJobConfiguration(job));
      case "update" -> update(job, command.getAsJsonObject("changes"));
      case "instance" -> YamlEngine.unmarshal(Fixture.text(command, "yaml"), JobInstance.class);
      case "dump" -> new SnapshotService(registry, 0).dumpJobDirectly(job);
      default -> throw new IllegalArgumentException("Unknown command: " + command);
    };
  }

  /** `name` is an API and its method, such as `jobs.trigger`. */
  private Object call(String name, JsonArray given) throws Exception {
    Map<String, List<Object>> apis = Map.of(
        "jobs", List.of(new JobOperateAPIImpl(registry), new JobStatisticsAPIImpl(registry), new JobConfigurationAPIImpl(registry)),
        "shards", List.of(new ShardingOperateAPIImpl(registry), new ShardingStatisticsAPIImpl(registry)),
        "servers", List.of(new ServerStatisticsAPIImpl(registry)));
    String[] parts = name.split("\\.");
    for (Object api : apis.get(parts[0])) {
      for (Method method : api.getClass().getMethods()) {
        if (!method.getName().equals(parts[1])) continue;
        Class<?>[] types = method.getParameterTypes();
        Object[] arguments = new Object[types.length];
        for (int index = 0; index < given.size(); index++) arguments[index] = Fixture.GSON.fromJson(given.get(index), types[index]);
        return method.invoke(api, arguments);
      }
    }
    throw new NoSuchMethodException(name);
  }

  /** Reads, changes and writes the whole config, as the console's form does. */
  private Object update(String job, JsonObject changes) {
    JobConfigurationAPIImpl api = new JobConfigurationAPIImpl(registry);
    JobConfigurationPOJO stored = api.getJobConfiguration(job);
    var extras = stored.getJobExtraConfigurations();
    JsonObject fields = describe(stored);
    fields.remove("extraConfigurationCount");
    for (Map.Entry<String, JsonElement> change : changes.entrySet()) fields.add(change.getKey(), change.getValue());
    JobConfigurationPOJO changed = Fixture.GSON.fromJson(fields, JobConfigurationPOJO.class);
    changed.setJobExtraConfigurations(extras);
    api.updateJobConfiguration(changed);
    return null;
  }

  private static JsonObject describe(JobConfigurationPOJO config) {
    int extras = config.getJobExtraConfigurations().size();
    config.setJobExtraConfigurations(null);
    JsonObject fields = Fixture.GSON.toJsonTree(config).getAsJsonObject();
    fields.addProperty("extraConfigurationCount", extras);
    return fields;
  }
}
