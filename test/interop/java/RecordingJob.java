import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.shardingsphere.elasticjob.api.ShardingContext;
import org.apache.shardingsphere.elasticjob.simple.job.SimpleJob;

/** Reports the start and the end of each run. A held one lasts until it is released. */
public final class RecordingJob implements SimpleJob {
  private static volatile CompletableFuture<Void> nextRelease = new CompletableFuture<>();
  private final CompletableFuture<Void> released;

  RecordingJob(boolean held) {
    released = held ? nextRelease : CompletableFuture.completedFuture(null);
  }

  static void release() {
    nextRelease.complete(null);
    nextRelease = new CompletableFuture<>();
  }

  @Override
  public void execute(ShardingContext context) {
    Fixture.send(Map.of("event", "start", "time", System.currentTimeMillis(), "context", context));
    released.join();
    Fixture.send(Map.of("event", "end", "time", System.currentTimeMillis(), "context", context));
  }
}
