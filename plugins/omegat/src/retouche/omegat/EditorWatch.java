package retouche.omegat;

import java.io.IOException;
import java.util.Map;

import org.omegat.core.Core;
import org.omegat.core.data.IProject;
import org.omegat.core.data.ProjectProperties;
import org.omegat.core.data.SourceTextEntry;
import org.omegat.core.events.IEntryEventListener;
import org.omegat.core.events.IProjectEventListener;

/** OmegaT has no event for confirming a segment: it stores the translation when the user leaves the entry. */
final class EditorWatch implements IEntryEventListener, IProjectEventListener {
    private final Outbox outbox;
    // Held here because events come late: by then Core may have another project, or none.
    private IProject project;
    private Changes changes;
    private volatile SourceTextEntry active;

    EditorWatch(Outbox outbox) {
        this.outbox = outbox;
    }

    SourceTextEntry activeEntry() {
        return active;
    }

    @Override
    public synchronized void onProjectChanged(PROJECT_CHANGE_TYPE change) {
        boolean opened = change == PROJECT_CHANGE_TYPE.LOAD || change == PROJECT_CHANGE_TYPE.CREATE;
        if (opened || change == PROJECT_CHANGE_TYPE.CLOSE) {
            leaveEntry();
            active = null;
            project = Core.getProject();
            changes = opened && project.isProjectLoaded() ? new Changes(project) : null;
        }
    }

    @Override
    public synchronized void onEntryActivated(SourceTextEntry entry) {
        leaveEntry();
        active = entry;
    }

    @Override
    public void onNewFile(String name) {
        // The new file's first entry is activated next.
    }

    synchronized void leaveEntry() {
        String target = active == null || changes == null ? null : changes.take(active);
        if (target == null || !Settings.enabled()) {
            return;
        }
        try {
            String memory = ProjectChoice.of(project).sendTo;
            if (memory != null) {
                outbox.add(active.entryNum(), unit(memory, target));
            }
        } catch (IOException unreadable) {
            Notices.status(unreadable.getMessage());
        }
    }

    private Map<String, Object> unit(String memory, String target) {
        ProjectProperties languages = project.getProjectProperties();
        Map<String, Object> unit = Requests.about(
                languages.getSourceLanguage(), languages.getTargetLanguage(), active.getSrcText(), active.getKey());
        unit.put("target", Tags.toSegment(target));
        unit.put("memory", memory);
        unit.put("author", Settings.author());
        return unit;
    }
}
