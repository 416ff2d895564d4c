import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** The steps of tests/kafka/broker that a shell cannot take. */
public final class Cluster {
    private static final String PROBE = "readiness-probe";

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "free-ports" -> printFreePorts(Integer.parseInt(args[1]));
            case "await" -> await(args[1], Integer.parseInt(args[2]));
            default -> throw new IllegalArgumentException("unknown command " + args[0]);
        }
    }

    /** Every socket stays open until the process ends, so that the ports differ. */
    private static void printFreePorts(int count) throws IOException {
        List<ServerSocket> sockets = new ArrayList<>();
        while (sockets.size() < count) {
            sockets.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
        }
        sockets.forEach(socket -> System.out.println(socket.getLocalPort()));
    }

    private static void await(String bootstrap, int brokers) throws Exception {
        try (Admin admin = Admin.create(clientSettings(bootstrap, "client.id"))) {
            while (admin.describeCluster().nodes().get().size() < brokers) {
                Thread.sleep(50);
            }
            admin.createTopics(List.of(new NewTopic(PROBE, 1, (short) Math.min(brokers, 3)))).all().get();
            commitTransaction(bootstrap);
            admin.deleteTopics(List.of(PROBE)).all().get();
        }
    }

    /** A transaction with offsets needs both the transaction and the group coordinator. */
    private static void commitTransaction(String bootstrap) {
        try (var producer = new KafkaProducer<>(clientSettings(bootstrap, "transactional.id"),
                     new StringSerializer(), new StringSerializer());
                var consumer = new KafkaConsumer<>(clientSettings(bootstrap, "group.id"),
                     new StringDeserializer(), new StringDeserializer())) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>(PROBE, "ready"));
            producer.sendOffsetsToTransaction(
                    Map.of(new TopicPartition(PROBE, 0), new OffsetAndMetadata(0)),
                    consumer.groupMetadata());
            producer.commitTransaction();
        }
    }

    private static Map<String, Object> clientSettings(String bootstrap, String idSetting) {
        return Map.of("bootstrap.servers", bootstrap, idSetting, PROBE,
                "reconnect.backoff.max.ms", 100, "retry.backoff.max.ms", 100);
    }
}
