import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.bridge.java.StreamStatementSet;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/**
 * Runs a Flink SQL script in streaming mode, on a cluster inside this process.
 *
 * <p>Arguments: SETTINGS_FILE WARM_UP_SECONDS WARM_UP_SCRIPT SCRIPT.
 *
 * <p>It starts the cluster, runs the first script to warm up, and plans the second. It then prints
 * "warm", waits for a byte on standard input, runs the job through its last checkpoint, prints
 * "done", and waits for another byte.
 */
public final class FlinkPeer {
    public static void main(String[] args) {
        try {
            run(args);
        } catch (Exception e) {
            e.printStackTrace();
            System.exit(1); // Flink's threads would keep the process alive.
        }
    }

    private static void run(String[] args) throws Exception {
        Properties properties = new Properties();
        try (Reader file = Files.newBufferedReader(Path.of(args[0]))) {
            properties.load(file);
        }
        Configuration settings = ConfigurationUtils.createConfiguration(properties);
        MiniClusterConfiguration layout = new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setCommonBindAddress("127.0.0.1")
                .setNumTaskManagers(1)
                .setNumSlotsPerTaskManager(settings.get(CoreOptions.DEFAULT_PARALLELISM))
                .build();
        try (MiniCluster cluster = new MiniCluster(layout)) {
            cluster.start();
            warmUp(cluster, plan(settings, args[2]), Long.parseLong(args[1]));
            JobGraph job = plan(settings, args[3]);
            System.gc();
            System.out.println("warm");
            if (System.in.read() >= 0) {
                requireSuccess(submit(cluster, job).get());
                System.out.println("done");
                System.in.read();
            }
        }
    }

    private static JobGraph plan(Configuration settings, String script) throws Exception {
        var streams = StreamExecutionEnvironment.getExecutionEnvironment(settings);
        var tables = StreamTableEnvironment.create(streams,
                EnvironmentSettings.newInstance().inStreamingMode().withConfiguration(settings).build());
        StreamStatementSet inserts = tables.createStatementSet();
        for (String statement : Files.readString(Path.of(script)).strip().split(";")) {
            if (statement.strip().startsWith("INSERT")) {
                inserts.addInsertSql(statement);
            } else {
                tables.executeSql(statement);
            }
        }
        System.err.println(inserts.explain());
        inserts.attachAsDataStream();
        return streams.getStreamGraph().getJobGraph();
    }

    private static void warmUp(MiniCluster cluster, JobGraph job, long seconds) throws Exception {
        CompletableFuture<JobResult> result = submit(cluster, job);
        try {
            requireSuccess(result.get(seconds, TimeUnit.SECONDS));
        } catch (TimeoutException e) {
            cluster.cancelJob(job.getJobID()); // This fails, harmlessly, if the job has just ended.
            result.get();
        }
    }

    private static CompletableFuture<JobResult> submit(MiniCluster cluster, JobGraph job)
            throws Exception {
        return cluster.requestJobResult(cluster.submitJob(job).get().getJobID());
    }

    private static void requireSuccess(JobResult result) throws Exception {
        result.toJobExecutionResult(FlinkPeer.class.getClassLoader());
    }
}
