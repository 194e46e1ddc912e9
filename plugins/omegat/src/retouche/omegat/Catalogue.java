package retouche.omegat;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The memories that a key may read and write. */
final class Catalogue {
    /** Null on a server that has no keys. */
    final String keyName;
    /** Each memory's language pairs, by its name. */
    final Map<String, String> readable = new LinkedHashMap<>();
    final Set<String> writable = new LinkedHashSet<>();

    Catalogue(Server server) throws IOException {
        Map<?, ?> me = server.get("/me");
        keyName = (String) me.get("name");
        for (Map<?, ?> memory : Json.objects(server.get("/memories").get("memories"))) {
            readable.put((String) memory.get("name"), Json.objects(memory.get("pairs")).stream()
                    .map(pair -> pair.get("from") + " > " + pair.get("to")).collect(Collectors.joining(", ")));
        }
        if (Boolean.TRUE.equals(me.get("admin"))) {
            writable.addAll(readable.keySet());
        }
        for (Map<?, ?> grant : Json.objects(me.get("grants"))) {
            if ("memory".equals(grant.get("holding")) && "write".equals(grant.get("right"))) {
                writable.add((String) grant.get("name"));
            }
        }
    }
}
