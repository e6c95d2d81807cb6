import com.google.gson.Gson;
import com.google.gson.JsonObject;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.apache.shardingsphere.elasticjob.lite.api.bootstrap.JobBootstrap;
import org.apache.shardingsphere.elasticjob.reg.zookeeper.ZookeeperConfiguration;
import org.apache.shardingsphere.elasticjob.reg.zookeeper.ZookeeperRegistryCenter;

/** Java ElasticJob, driven by one JSON command per line. Replies and events are JSON lines too. It ends with its input. */
public final class Fixture {
  static final Gson GSON = new Gson();
  private static final PrintStream OUT = new PrintStream(System.out, true, StandardCharsets.UTF_8);

  private final Map<String, JobBootstrap> jobs = new HashMap<>();
  private ZookeeperRegistryCenter registry;

  public static void main(String[] args) throws Exception {
    System.setOut(System.err);
    Fixture fixture = new Fixture();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      Map<String, Object> reply = new HashMap<>();
      try {
        reply.put("result", fixture.obey(GSON.fromJson(line, JsonObject.class)));
      } catch (Exception error) {
        reply.put("error", error + (error.getCause() == null ? "" : ": " + error.getCause()));
      }
      send(reply);
    }
    RecordingJob.release();
    System.exit(0);
  }

  static void send(Map<String, Object> message) {
    OUT.println(GSON.toJson(message));
  }

  static String text(JsonObject command, String key) {
    return command.has(key) ? command.get(key).getAsString() : null;
  }

  private Object obey(JsonObject command) throws Exception {
    switch (text(command, "command")) {
      case "connect" -> connect(command);
      case "schedule" -> jobs.put(text(command.getAsJsonObject("config"), "jobName"), Jobs.start(registry, command));
      case "shutdown" -> jobs.remove(text(command, "job")).shutdown();
      case "release" -> RecordingJob.release();
      default -> {
        return new Tools(registry).obey(command);
      }
    }
    return null;
  }

  /** Shuts down the jobs of the connection before. */
  private void connect(JsonObject command) {
    RecordingJob.release();
    jobs.values().forEach(JobBootstrap::shutdown);
    jobs.clear();
    ZookeeperConfiguration settings = new ZookeeperConfiguration(text(command, "serverLists"), text(command, "namespace"));
    settings.setDigest(text(command, "digest"));
    settings.setSessionTimeoutMilliseconds(command.get("sessionTimeoutMilliseconds").getAsInt());
    settings.setMaxRetries(10);
    ZookeeperRegistryCenter before = registry;
    // Closing sleeps for half a second.
    if (before != null) new Thread(before::close).start();
    registry = new ZookeeperRegistryCenter(settings);
    registry.init();
  }
}
