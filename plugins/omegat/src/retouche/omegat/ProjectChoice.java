package retouche.omegat;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.text.ParseException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

import org.omegat.core.data.IProject;

/**
 * The memories of one project. The file is in the project and holds only in the folder where it was written, so
 * that a project that is copied for another client, or received from someone else, starts with none.
 */
final class ProjectChoice {
    static final ProjectChoice NONE = new ProjectChoice(Collections.emptyList(), null);

    final List<String> memories;
    /** The memory that confirmed segments go to, or null. */
    final String sendTo;

    ProjectChoice(List<String> memories, String sendTo) {
        this.memories = memories;
        this.sendTo = sendTo;
    }

    static ProjectChoice of(IProject project) throws IOException {
        if (project == null || project.getProjectProperties() == null || !Files.exists(file(project))) {
            return NONE;
        }
        try {
            Map<?, ?> saved = JsonReader.readObject(new String(Files.readAllBytes(file(project)), UTF_8));
            if (!place(project).equals(saved.get("place"))) {
                return NONE;
            }
            List<String> memories = new ArrayList<>();
            ((List<?>) saved.get("memories")).forEach(name -> memories.add((String) name));
            return new ProjectChoice(memories, (String) saved.get("send_to"));
        } catch (IOException | ParseException | RuntimeException damaged) {
            throw new IOException(file(project) + " cannot be read. Choose the project's memories again.");
        }
    }

    void save(IProject project) throws IOException {
        Map<String, Object> saved = new LinkedHashMap<>();
        saved.put("place", place(project));
        saved.put("memories", memories);
        saved.put("send_to", sendTo);
        Files.write(file(project), Json.write(saved).getBytes(UTF_8));
    }

    private static Path file(IProject project) {
        return Paths.get(project.getProjectProperties().getProjectInternal(), "retouche.json");
    }

    /** A digest, since projects are delivered to clients and a path may name other ones. */
    private static String place(IProject project) throws IOException {
        return UUID.nameUUIDFromBytes(file(project).getParent().toRealPath().toString().getBytes(UTF_8)).toString();
    }
}
