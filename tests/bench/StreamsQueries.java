import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.WindowedSerdes;

/**
 * The queries of workloads.py in the Streams DSL. Each binds only the fields that it uses, and
 * keeps its repartition topics and stores in a compact binary form.
 */
final class StreamsQueries {
    public record Bid(long auction, long bidder, long price, String channel, String url,
            long dateTime, String extra) {}

    public record BidToConvert(long auction, long bidder, long price, long dateTime, String extra) {}

    public record Converted(
            long auction, long bidder, BigDecimal price, long dateTime, String extra) {}

    public record AuctionPrice(long auction, long price) {}

    public record TimedPrice(long auction, long price, long dateTime) {}

    public record OfAuction(long auction) {}

    public record OfBidder(long bidder) {}

    public record Person(String name) {}

    public record Offer(long id, long seller, long reserve) {}

    public record NewSeller(String name, long auction, long reserve) {}

    public record Item(long seller, long category, String itemName) {}

    public record Enriched(long bidder, long price, String channel, long dateTime, String itemName,
            long seller) {}

    public record BidToEnrich(long auction, long bidder, long price, long dateTime, String channel) {}

    public record Line(String line) {}

    public record WordCount(long uses) {}

    public record WindowCount(long startMs, long endMs, long bids) {}

    public record AuctionDay(long auction, long dayNumber) {}

    public record Statistics(long bids, long lowBids, long middleBids, long highBids, long minPrice,
            long maxPrice, long meanPrice, long sumPrice) {
        static final Statistics NONE =
                new Statistics(0, 0, 0, 0, Long.MAX_VALUE, Long.MIN_VALUE, 0, 0);

        Statistics with(long price) {
            return new Statistics(bids + 1, lowBids + (price < 10_000 ? 1 : 0),
                    middleBids + (price >= 10_000 && price < 1_000_000 ? 1 : 0),
                    highBids + (price >= 1_000_000 ? 1 : 0), Math.min(minPrice, price),
                    Math.max(maxPrice, price), (sumPrice + price) / (bids + 1), sumPrice + price);
        }
    }

    private static final BigDecimal EUROS_PER_DOLLAR = new BigDecimal("0.908");
    private static final Duration WINDOW = Duration.ofSeconds(10);
    private static final Duration ADVANCE = Duration.ofSeconds(2);
    private static final Duration GRACE = Duration.ofDays(1);
    private static final long MS_PER_DAY = Duration.ofDays(1).toMillis();
    private static final byte[] NO_COLUMNS = {};
    private static final Serde<byte[]> BYTES = Serdes.ByteArray();
    private static final Serde<Long> LONG = Serdes.Long();

    private final StreamsBuilder builder = new StreamsBuilder();
    private final List<String> inputs;
    private final String sink;

    StreamsQueries(List<String> inputs, String sink) {
        this.inputs = inputs;
        this.sink = sink;
    }

    StreamsBuilder build(String query, String registry) throws IOException {
        switch (query) {
            case "q0" -> write(read(Bid.class), BYTES, Bid.class);
            case "q1" -> convert();
            case "q1-avro" -> convertAvro(registry);
            case "q2" -> write(read(AuctionPrice.class).filter((key, bid) -> bid.auction % 123 == 0),
                    BYTES, AuctionPrice.class);
            case "q5" -> countInHoppingWindows();
            case "q8" -> joinNewSellers();
            case "q11" -> countInSessions();
            case "q17" -> summariseDays();
            case "q20" -> enrich();
            case "wordcount" -> countWords();
            default -> throw new IllegalArgumentException("unknown query " + query);
        }
        return builder;
    }

    private void convert() {
        var converted = read(BidToConvert.class).mapValues(bid -> new Converted(
                bid.auction, bid.bidder, toEuros(bid.price), bid.dateTime, bid.extra));
        write(converted, BYTES, Converted.class);
    }

    private void convertAvro(String registry) throws IOException {
        Avro from = new Avro(registry, Avro.BID_ID, "channel", "url");
        Avro to = new Avro(registry, Avro.CONVERTED_BID_ID);
        int price = to.schema.getField("price").pos();
        int fields = to.schema.getFields().size();
        builder.stream(inputs.get(0), Consumed.with(BYTES, StreamsSerdes.avro(from)))
                .mapValues(bid -> {
                    GenericRecord converted = new GenericData.Record(to.schema);
                    for (int i = 0; i < fields; i++) {
                        converted.put(i, i == price ? toEuros((Long) bid.get(i)) : bid.get(i));
                    }
                    return converted;
                })
                .to(sink, Produced.with(BYTES, StreamsSerdes.avro(to)));
    }

    private static BigDecimal toEuros(long dollars) {
        return EUROS_PER_DOLLAR.multiply(BigDecimal.valueOf(dollars));
    }

    private void countInHoppingWindows() {
        var counts = read(OfAuction.class)
                .map((key, bid) -> KeyValue.pair(bid.auction, NO_COLUMNS))
                .groupByKey(Grouped.with(LONG, BYTES))
                .windowedBy(TimeWindows.ofSizeAndGrace(WINDOW, GRACE).advanceBy(ADVANCE))
                .count();
        writeWindows(counts, WindowedSerdes.timeWindowedSerdeFrom(Long.class, WINDOW.toMillis()));
    }

    private void countInSessions() {
        var counts = read(OfBidder.class)
                .map((key, bid) -> KeyValue.pair(bid.bidder, NO_COLUMNS))
                .groupByKey(Grouped.with(LONG, BYTES))
                .windowedBy(SessionWindows.ofInactivityGapAndGrace(WINDOW, GRACE))
                .count();
        writeWindows(counts, WindowedSerdes.sessionWindowedSerdeFrom(Long.class));
    }

    private void writeWindows(KTable<Windowed<Long>, Long> counts, Serde<Windowed<Long>> keys) {
        var rows = counts.toStream().mapValues((key, bids) -> bids == null
                ? null
                : new WindowCount(key.window().start(), key.window().end(), bids));
        write(rows, keys, WindowCount.class);
    }

    private void joinNewSellers() {
        Serde<Offer> packedOffer = StreamsSerdes.longs(
                offer -> new long[] {offer.id, offer.seller, offer.reserve},
                in -> new Offer(in.getLong(), in.getLong(), in.getLong()));
        var names = builder.stream(inputs.get(0), keyed(Person.class)).mapValues(Person::name);
        var offers = builder.stream(inputs.get(1), keyed(Offer.class))
                .selectKey((id, offer) -> offer.seller);
        var sellers = names.join(offers,
                (name, offer) -> new NewSeller(name, offer.id, offer.reserve),
                JoinWindows.ofTimeDifferenceAndGrace(WINDOW, GRACE),
                StreamJoined.with(LONG, Serdes.String(), packedOffer));
        write(sellers, LONG, NewSeller.class);
    }

    private void summariseDays() {
        Serde<AuctionDay> packedKey = StreamsSerdes.longs(
                key -> new long[] {key.auction, key.dayNumber},
                in -> new AuctionDay(in.getLong(), in.getLong()));
        Serde<Statistics> packedStatistics = StreamsSerdes.longs(
                s -> new long[] {s.bids, s.lowBids, s.middleBids, s.highBids, s.minPrice,
                        s.maxPrice, s.meanPrice, s.sumPrice},
                in -> new Statistics(in.getLong(), in.getLong(), in.getLong(), in.getLong(),
                        in.getLong(), in.getLong(), in.getLong(), in.getLong()));
        var days = read(TimedPrice.class)
                .map((key, bid) -> KeyValue.pair(
                        new AuctionDay(bid.auction, bid.dateTime / MS_PER_DAY), bid.price))
                .groupByKey(Grouped.with(packedKey, LONG))
                .aggregate(() -> Statistics.NONE, (key, price, so) -> so.with(price),
                        Materialized.with(packedKey, packedStatistics));
        write(days.toStream(), StreamsSerdes.json(AuctionDay.class), Statistics.class);
    }

    /** The table is filtered first, so that its store holds a fifth of the auctions. */
    private void enrich() {
        Serde<BidToEnrich> packedBid = StreamsSerdes.longsAndText(
                bid -> new long[] {bid.auction, bid.bidder, bid.price, bid.dateTime},
                BidToEnrich::channel,
                in -> new BidToEnrich(in.getLong(), in.getLong(), in.getLong(), in.getLong(),
                        StreamsSerdes.rest(in)));
        Serde<Item> packedItem = StreamsSerdes.longsAndText(
                item -> new long[] {item.seller, item.category}, Item::itemName,
                in -> new Item(in.getLong(), in.getLong(), StreamsSerdes.rest(in)));
        KTable<Long, Item> items = builder.table(inputs.get(1), keyed(Item.class))
                .filter((id, item) -> item.category == 10, Materialized.with(LONG, packedItem));
        var enriched = read(BidToEnrich.class)
                .selectKey((key, bid) -> bid.auction)
                .join(items,
                        (bid, item) -> new Enriched(bid.bidder, bid.price, bid.channel,
                                bid.dateTime, item.itemName, item.seller),
                        Joined.with(LONG, packedBid, packedItem));
        write(enriched, LONG, Enriched.class);
    }

    private void countWords() {
        var counts = read(Line.class)
                .flatMapValues(text -> Arrays.asList(text.line.split(" ")))
                .map((key, word) -> KeyValue.pair(word, NO_COLUMNS))
                .groupByKey(Grouped.with(Serdes.String(), BYTES))
                .count();
        write(counts.toStream().mapValues(WordCount::new), Serdes.String(), WordCount.class);
    }

    private <V> KStream<byte[], V> read(Class<V> type) {
        return builder.stream(inputs.get(0), Consumed.with(BYTES, StreamsSerdes.json(type)));
    }

    private static <V> Consumed<Long, V> keyed(Class<V> type) {
        return Consumed.with(LONG, StreamsSerdes.json(type));
    }

    private <K, V> void write(KStream<K, V> rows, Serde<K> keys, Class<V> type) {
        rows.to(sink, Produced.with(keys, StreamsSerdes.json(type)));
    }
}
