import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;

/**
 * An auction site in the manner of Nexmark: 3 auctions open and 1 person joins for every 46 bids,
 * and a few hot auctions, bidders and sellers take most of the traffic. Each topic is in the order
 * of its timestamps, and the seed makes every load the same.
 */
final class Generator {
    record Event(byte[] key, long timeMs, byte[] value) {}

    private static final long SEED = 20250101;
    private static final long START_MS = 1_735_689_600_000L;
    private static final int BIDS_PER_MS = 10;
    private static final int BIDS_PER_PERSON = 46;
    private static final int AUCTIONS_PER_PERSON = 3;
    private static final int FIRST_ID = 1000;
    private static final int OPEN_AUCTIONS = 100;
    private static final int ACTIVE_BIDDERS = 1000;
    private static final int ACTIVE_SELLERS = 5000; // Those of the last 23 seconds.
    private static final int HOT_SELLER_SPAN = 100;
    private static final int FIRST_CATEGORY = 10;
    private static final int CATEGORIES = 5;
    private static final int BIDS_PER_MALFORMED = 1000;
    private static final int VOCABULARY = 50_000;
    private static final long SCATTERING_PRIME = 1_327_217_909;
    private static final String[] CHANNELS = {"web", "mobile", "partner", "email"};

    private final Random random = new Random(SEED);

    /** Returns the maker of a topic's events, to be called with 0, 1, 2 and so on. */
    static LongFunction<Event> of(String kind, long keys, String registry) throws IOException {
        Generator site = new Generator();
        return switch (kind) {
            case "bids" -> i -> keyless(i, json(site.bid(i)));
            case "messy-bids" -> i -> keyless(i, site.messyBid(i));
            case "scattered-bids" -> i -> keyless(i, json(site.scatteredBid(i, keys)));
            case "avro-bids" -> site.avroBids(new Avro(registry, Avro.BID_ID));
            case "auctions" -> site::auction;
            case "persons" -> site::person;
            case "lines" -> site.lines();
            default -> throw new IllegalArgumentException("unknown input " + kind);
        };
    }

    Map<String, Object> bid(long index) {
        long newestAuction = index * AUCTIONS_PER_PERSON / BIDS_PER_PERSON;
        long auction = pick(newestAuction, OPEN_AUCTIONS, OPEN_AUCTIONS, 0.5);
        return fields(
                "auction", auction,
                "bidder", pick(index / BIDS_PER_PERSON, ACTIVE_BIDDERS, ACTIVE_BIDDERS, 0.75),
                "price", priceCents(),
                "channel", CHANNELS[random.nextInt(CHANNELS.length)],
                "url", "https://auctions.example/" + letters(10) + "/" + auction,
                "date_time", timeMs(index),
                "extra", letters(50 + random.nextInt(30)));
    }

    /** Visits each of the auctions once, out of order, and then any of them at random. */
    private Map<String, Object> scatteredBid(long index, long auctions) {
        Map<String, Object> bid = bid(index);
        long auction =
                index < auctions ? index * SCATTERING_PRIME % auctions : random.nextLong(auctions);
        bid.put("auction", FIRST_ID + auction);
        return bid;
    }

    /** The fields come in any order. The faults are in what q1 skips, copies and needs. */
    private String messyBid(long index) {
        List<Map.Entry<String, Object>> shuffled = new ArrayList<>(bid(index).entrySet());
        Collections.shuffle(shuffled, random);
        Map<String, Object> bid = new LinkedHashMap<>();
        shuffled.forEach(field -> bid.put(field.getKey(), field.getValue()));
        String text = json(bid);
        if (random.nextInt(BIDS_PER_MALFORMED) > 0) {
            return text;
        }
        return switch (random.nextInt(4)) {
            case 0 -> text.replace("\"url\":\"", "\"url\":\"\\q");
            case 1 -> text.replace("\"extra\":\"", "\"extra\":\"\\q");
            case 2 -> text.replace("\"price\":", "\"price\":$");
            default -> text.substring(0, text.length() / 2);
        };
    }

    private LongFunction<Event> avroBids(Avro avro) {
        return index -> {
            GenericRecord record = new GenericData.Record(avro.schema);
            bid(index).forEach(record::put);
            return new Event(null, timeMs(index), avro.encode(record));
        };
    }

    /** An auction opens before its first bid, so that a join by time always finds it. */
    private Event auction(long index) {
        long openedMs = timeMs(index * BIDS_PER_PERSON / AUCTIONS_PER_PERSON) - 1;
        long initialBid = priceCents();
        return keyed(openedMs, fields(
                "id", FIRST_ID + index,
                "item_name", letters(10 + random.nextInt(10)),
                "description", letters(50 + random.nextInt(50)),
                "initial_bid", initialBid,
                "reserve", initialBid + priceCents(),
                "date_time", openedMs,
                "expires", openedMs + 1 + random.nextInt(1000),
                "seller", pick(index / AUCTIONS_PER_PERSON, ACTIVE_SELLERS, HOT_SELLER_SPAN, 0.75),
                "category", FIRST_CATEGORY + random.nextInt(CATEGORIES),
                "extra", letters(50 + random.nextInt(30))));
    }

    private Event person(long index) {
        long joinedMs = timeMs(index * BIDS_PER_PERSON) - 1;
        return keyed(joinedMs, fields(
                "id", FIRST_ID + index,
                "name", letters(5) + " " + letters(7),
                "email_address", letters(8) + "@" + letters(5) + ".example",
                "city", letters(8),
                "state", letters(2),
                "date_time", joinedMs,
                "extra", letters(50 + random.nextInt(30))));
    }

    /** Three to seven words, each about as frequent as the inverse of its rank. */
    private LongFunction<Event> lines() {
        List<String> words = Stream.generate(() -> letters(3 + random.nextInt(8)))
                .distinct().limit(VOCABULARY).toList();
        return index -> {
            String[] line = new String[3 + random.nextInt(5)];
            for (int i = 0; i < line.length; i++) {
                line[i] = words.get((int) StrictMath.pow(VOCABULARY + 1, random.nextDouble()) - 1);
            }
            return keyless(index, json(fields("line", String.join(" ", line))));
        };
    }

    /** One of the latest `active` ids, or the hot one, which changes after `hotSpan` new ones. */
    private long pick(long newest, int active, int hotSpan, double hotShare) {
        long id = random.nextDouble() < hotShare
                ? newest / hotSpan * hotSpan
                : newest - random.nextInt((int) Math.min(newest + 1, active));
        return FIRST_ID + id;
    }

    private long priceCents() {
        return Math.round(100 * StrictMath.pow(10, 6 * random.nextDouble()));
    }

    private String letters(int count) {
        char[] letters = new char[count];
        for (int i = 0; i < count; i++) {
            letters[i] = (char) ('a' + random.nextInt(26));
        }
        return new String(letters);
    }

    private static long timeMs(long bidIndex) {
        return START_MS + bidIndex / BIDS_PER_MS;
    }

    private static Event keyless(long index, String value) {
        return new Event(null, timeMs(index), value.getBytes(StandardCharsets.UTF_8));
    }

    private static Event keyed(long timeMs, Map<String, Object> fields) {
        byte[] key = ByteBuffer.allocate(Long.BYTES).putLong((Long) fields.get("id")).array();
        return new Event(key, timeMs, json(fields).getBytes(StandardCharsets.UTF_8));
    }

    private static Map<String, Object> fields(Object... namesAndValues) {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            fields.put((String) namesAndValues[i], namesAndValues[i + 1]);
        }
        return fields;
    }

    /** No text that is made here needs an escape. */
    static String json(Map<String, Object> fields) {
        StringBuilder text = new StringBuilder(256);
        fields.forEach((name, value) -> {
            String quote = value instanceof String ? "\"" : "";
            text.append(text.isEmpty() ? "{\"" : ",\"").append(name).append("\":");
            text.append(quote).append(value).append(quote);
        });
        return text.append('}').toString();
    }
}
