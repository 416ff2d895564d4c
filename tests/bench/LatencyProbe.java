import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Sends bids at a steady rate, and times each from when it was due to be sent until it is read from
 * the output. So a stall counts against every record that it holds up. The bidder numbers them.
 */
final class LatencyProbe {
    public record Numbered(int bidder) {}

    private static final long NS_PER_S = 1_000_000_000;
    private static final long NS_PER_MS = 1_000_000;
    private static final int WARM_UP_S = 10;
    private static final int PATIENCE_S = 60;
    private static final ObjectReader READER = JsonMapper.builder()
            .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build().readerFor(Numbered.class);

    private final int recordsPerS;
    private final long[] delaysNs;
    private final long startNs = System.nanoTime();

    LatencyProbe(int recordsPerS, int seconds) {
        this.recordsPerS = recordsPerS;
        delaysNs = new long[recordsPerS * (WARM_UP_S + seconds)];
    }

    /** Returns the median, the 99th percentile and the longest, in milliseconds. */
    String run(Producer<byte[], byte[]> producer, String input, Consumer<byte[], byte[]> output)
            throws IOException {
        CompletableFuture<Void> sending = CompletableFuture.runAsync(() -> send(producer, input));
        receive(output);
        sending.join();
        long[] timed = Arrays.copyOfRange(delaysNs, recordsPerS * WARM_UP_S, delaysNs.length);
        Arrays.sort(timed);
        double perMs = NS_PER_MS;
        return timed[timed.length / 2] / perMs + " " + timed[timed.length * 99 / 100] / perMs + " "
                + timed[timed.length - 1] / perMs;
    }

    /** A millisecond's records are due together, which spares the cores a wake-up for each. */
    private long dueNs(int number) {
        return startNs + number * NS_PER_S / recordsPerS / NS_PER_MS * NS_PER_MS;
    }

    private void send(Producer<byte[], byte[]> producer, String topic) {
        Generator site = new Generator();
        int partitions = producer.partitionsFor(topic).size();
        for (int number = 0; number < delaysNs.length; number++) {
            Map<String, Object> bid = site.bid(number);
            bid.put("bidder", number);
            byte[] value = Generator.json(bid).getBytes(StandardCharsets.UTF_8);
            while (System.nanoTime() < dueNs(number)) {
                LockSupport.parkNanos(dueNs(number) - System.nanoTime());
            }
            producer.send(new ProducerRecord<>(topic, number % partitions, null, value));
        }
    }

    private void receive(Consumer<byte[], byte[]> output) throws IOException {
        int missing = delaysNs.length;
        while (missing > 0) {
            if (System.nanoTime() > dueNs(delaysNs.length) + PATIENCE_S * NS_PER_S) {
                throw new IOException(missing + " records never came out");
            }
            var records = output.poll(Duration.ofMillis(100));
            long nowNs = System.nanoTime();
            for (var record : records) {
                int number = READER.<Numbered>readValue(record.value()).bidder();
                if (delaysNs[number] == 0) {
                    delaysNs[number] = nowNs - dueNs(number);
                    missing--;
                }
            }
        }
    }
}
