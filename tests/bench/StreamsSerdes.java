import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.module.blackbird.BlackbirdModule;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.function.Function;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;

/** The typed serdes of the Kafka Streams peer. */
final class StreamsSerdes {
    private static final ObjectMapper MAPPER = new ObjectMapper()
            .registerModule(new BlackbirdModule())
            .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    static <T> Serde<T> json(Class<T> type) {
        ObjectReader reader = MAPPER.readerFor(type);
        ObjectWriter writer = MAPPER.writerFor(type);
        return of(
                value -> {
                    try {
                        return writer.writeValueAsBytes(value);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                bytes -> {
                    try {
                        return reader.<T>readValue(bytes);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                });
    }

    static Serde<GenericRecord> avro(Avro avro) {
        return of(avro::encode, avro::decode);
    }

    static <T> Serde<T> longs(Function<T, long[]> numbers, Function<ByteBuffer, T> read) {
        return longsAndText(numbers, value -> "", read);
    }

    static <T> Serde<T> longsAndText(
            Function<T, long[]> numbers, Function<T, String> text, Function<ByteBuffer, T> read) {
        return of(value -> pack(numbers.apply(value), text.apply(value)),
                bytes -> read.apply(ByteBuffer.wrap(bytes)));
    }

    /** The text that follows the numbers. */
    static String rest(ByteBuffer in) {
        return new String(in.array(), in.position(), in.remaining(), StandardCharsets.UTF_8);
    }

    private static byte[] pack(long[] numbers, String text) {
        byte[] tail = text.getBytes(StandardCharsets.UTF_8);
        ByteBuffer out = ByteBuffer.allocate(numbers.length * Long.BYTES + tail.length);
        for (long number : numbers) {
            out.putLong(number);
        }
        return out.put(tail).array();
    }

    private static <T> Serde<T> of(Function<T, byte[]> write, Function<byte[], T> read) {
        return Serdes.serdeFrom((topic, value) -> value == null ? null : write.apply(value),
                (topic, bytes) -> bytes == null ? null : read.apply(bytes));
    }
}
