import com.google.gson.Gson;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.apache.shardingsphere.elasticjob.api.JobConfiguration;
import org.apache.shardingsphere.elasticjob.api.ShardingContext;
import org.apache.shardingsphere.elasticjob.lite.api.bootstrap.impl.ScheduleJobBootstrap;
import org.apache.shardingsphere.elasticjob.reg.zookeeper.ZookeeperConfiguration;
import org.apache.shardingsphere.elasticjob.reg.zookeeper.ZookeeperRegistryCenter;
import org.apache.shardingsphere.elasticjob.simple.job.SimpleJob;

/** Java ElasticJob as a benchmark's worker. See protocol.ts. */
public final class Worker implements SimpleJob {
  private static final Gson GSON = new Gson();
  private static final String EVERY_SECOND = "* * * * * ?";
  private static final String YEARLY = "0 0 0 1 1 ?";
  /** With more jobs, those that already fire keep it from ever scheduling the rest. So they wait for `start`. */
  private static final int MOST_STARTED_AT_BOOT = 100;
  /** For the first sharding and the warming up, which fewer jobs get while they boot. */
  private static final int SETTLING_MILLISECONDS = 20_000;

  private static final class Plan {
    String server;
    String namespace;
    String cron = EVERY_SECOND;
    int jobs;
    int shards;
    boolean failover;
    boolean monitorExecution;
    Integer sessionMilliseconds;
  }

  private List<Double> runs = new ArrayList<>();
  private volatile boolean holding;

  public static void main(String[] args) throws Exception {
    // Its input is not read until it has booted, and Curator would retry for ever.
    ProcessHandle.current().parent().orElseThrow().onExit().thenRun(() -> Runtime.getRuntime().halt(1));
    Plan plan = GSON.fromJson(args[0], Plan.class);
    ZookeeperConfiguration settings = new ZookeeperConfiguration(plan.server, plan.namespace);
    if (plan.sessionMilliseconds != null) settings.setSessionTimeoutMilliseconds(plan.sessionMilliseconds);
    ZookeeperRegistryCenter registry = new ZookeeperRegistryCenter(settings);
    registry.init();
    Worker worker = new Worker();
    boolean startsLate = plan.jobs > MOST_STARTED_AT_BOOT;
    for (int job = 0; job < plan.jobs; job++) {
      JobConfiguration config = JobConfiguration.newBuilder("job-" + job, plan.shards)
          .cron(startsLate ? YEARLY : plan.cron)
          .failover(plan.failover)
          // Its failover needs the record of running shards.
          .monitorExecution(plan.monitorExecution || plan.failover)
          .build();
      new ScheduleJobBootstrap(registry, worker, config).schedule();
    }
    send("ready", now());
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String command = input.readLine(); command != null; command = input.readLine()) {
      if (command.equals("hold")) worker.holding = true;
      if (command.equals("start") && startsLate) start(registry, plan);
      send(command, worker.takeRuns());
    }
    Runtime.getRuntime().halt(0);
  }

  /** Edits each job's cron, as ElasticJob's console does. */
  private static void start(ZookeeperRegistryCenter registry, Plan plan) throws Exception {
    List<String> configs = new ArrayList<>();
    for (int job = 0; job < plan.jobs; job++) configs.add(registry.getDirectly("/job-" + job + "/config"));
    for (int job = 0; job < plan.jobs; job++) {
      byte[] config = configs.get(job).replace(YEARLY, "'" + plan.cron + "'").getBytes(StandardCharsets.UTF_8);
      registry.getClient().setData().inBackground().forPath("/job-" + job + "/config", config);
    }
    Thread.sleep(SETTLING_MILLISECONDS);
  }

  @Override
  public void execute(ShardingContext context) {
    double began = now();
    // The context has no fire time. The latest whole second stands for it, which can only understate the lag.
    // Quartz may fire up to 2 ms early.
    double fireTime = Math.floor((began + 2) / 1000) * 1000;
    double job = Integer.parseInt(context.getJobName().substring("job-".length()));
    synchronized (this) {
      runs.addAll(List.of(job, (double) context.getShardingItem(), fireTime, began));
    }
    if (!holding) return;
    send("held", began);
    new Semaphore(0).acquireUninterruptibly();
  }

  private synchronized List<Double> takeRuns() {
    List<Double> taken = runs;
    runs = new ArrayList<>();
    return taken;
  }

  private static double now() {
    Instant time = Instant.now();
    return time.getEpochSecond() * 1000.0 + time.getNano() / 1e6;
  }

  private static void send(String event, Object value) {
    System.out.println(GSON.toJson(Map.of("event", event, "value", value)));
  }
}
