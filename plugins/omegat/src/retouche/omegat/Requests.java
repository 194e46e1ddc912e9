package retouche.omegat;

import java.util.LinkedHashMap;
import java.util.Map;

import org.omegat.core.data.EntryKey;
import org.omegat.util.Language;

/** The fields that /suggest and /units share. */
final class Requests {
    private static final int MAX_SEGMENT_CHARS = 10_000;

    private Requests() {
    }

    /** The place is null for a text that is not an entry of the project. */
    static Map<String, Object> about(Language from, Language to, String source, EntryKey place) {
        Map<String, Object> request = new LinkedHashMap<>();
        request.put("from", from.getLanguage());
        request.put("to", to.getLanguage());
        request.put("source", Tags.toSegment(source));
        if (place != null) {
            Map<String, Object> context = new LinkedHashMap<>();
            context.put("before", fits(place.prev) ? Tags.toSegment(place.prev) : null);
            context.put("after", fits(place.next) ? Tags.toSegment(place.next) : null);
            // OmegaT keeps a PO file's msgctxt as the path.
            String key = place.id != null ? place.id : place.path;
            context.put("key", fits(key) ? key : null);
            request.put("context", context);
        }
        return request;
    }

    /** An overlong neighbour would have the server refuse a sound segment. */
    private static boolean fits(String text) {
        return text != null && text.length() <= MAX_SEGMENT_CHARS;
    }
}
