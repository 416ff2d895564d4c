import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.Topology;

/**
 * Runs a query in Kafka Streams, with RocksDB.
 *
 * <p>Arguments: SETTINGS_FILE REGISTRY QUERY INPUT[,INPUT] WARM_UP_SECONDS WARM_UP_SINK SINK.
 *
 * <p>It first runs the query as another application, so that classes are loaded and the hot code is
 * compiled. It then prints "warm", waits for a byte on standard input, runs the query until all
 * input is committed, closes the application, prints "done", and waits for another byte.
 */
public final class StreamsPeer {
    private static final long PROGRESS_POLL_MS = 100;

    private final Admin admin;
    private final List<String> inputs;
    private final String application;
    private final Properties settings = new Properties();
    private final Topology topology;

    private StreamsPeer(Admin admin, Properties common, String[] args, String sink)
            throws Exception {
        this.admin = admin;
        inputs = List.of(args[3].split(","));
        application = "streams-" + sink;
        settings.putAll(common);
        settings.put("application.id", application);
        topology = new StreamsQueries(inputs, sink).build(args[2], args[1]).build(settings);
    }

    public static void main(String[] args) throws Exception {
        Properties settings = new Properties();
        try (Reader file = Files.newBufferedReader(Path.of(args[0]))) {
            settings.load(file);
        }
        Object bootstrap = settings.get("bootstrap.servers");
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", bootstrap))) {
            Instant warmAt = Instant.now().plusSeconds(Long.parseLong(args[4]));
            new StreamsPeer(admin, settings, args, args[5]).run(warmAt);
            StreamsPeer timed = new StreamsPeer(admin, settings, args, args[6]);
            System.gc();
            System.out.println("warm");
            if (System.in.read() >= 0) {
                timed.run(Instant.MAX);
                System.out.println("done");
                System.in.read();
            }
        }
    }

    private void run(Instant deadline) throws Exception {
        try (KafkaStreams streams = new KafkaStreams(topology, settings)) {
            streams.start();
            for (String input : inputs) {
                awaitCommitted(streams, input, deadline);
            }
            // Committed input is already in the repartition topics, so their ends are final.
            for (String topic : admin.listTopics().names().get()) {
                if (topic.startsWith(application + "-") && topic.endsWith("-repartition")) {
                    awaitCommitted(streams, topic, deadline);
                }
            }
        }
    }

    private void awaitCommitted(KafkaStreams streams, String topic, Instant deadline)
            throws Exception {
        long wanted = endOffsetSum(topic);
        while (committedOffsetSum(topic) < wanted && Instant.now().isBefore(deadline)) {
            if (!streams.state().isRunningOrRebalancing()) {
                throw new IllegalStateException("Kafka Streams is in state " + streams.state());
            }
            Thread.sleep(PROGRESS_POLL_MS);
        }
    }

    private long endOffsetSum(String topic) throws Exception {
        Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
        admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic).partitions().forEach(
                info -> ends.put(new TopicPartition(topic, info.partition()), OffsetSpec.latest()));
        return admin.listOffsets(ends).all().get().values().stream()
                .mapToLong(end -> end.offset()).sum();
    }

    private long committedOffsetSum(String topic) throws Exception {
        Map<TopicPartition, OffsetAndMetadata> committed =
                admin.listConsumerGroupOffsets(application).partitionsToOffsetAndMetadata().get();
        return committed.entrySet().stream()
                .filter(entry -> entry.getKey().topic().equals(topic))
                .mapToLong(entry -> entry.getValue().offset()).sum();
    }
}
