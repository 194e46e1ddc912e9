package retouche.omegat;

import javax.swing.JMenuItem;

import org.omegat.core.Core;
import org.omegat.core.CoreEvents;
import org.omegat.core.events.IApplicationEventListener;
import org.omegat.gui.main.IMainWindow;

/** What OmegaT's plugin loader calls. */
public final class Plugin {
    static final Outbox OUTBOX = new Outbox();
    static final EditorWatch EDITOR = new EditorWatch(OUTBOX);

    private Plugin() {
    }

    public static void loadPlugins() {
        Core.registerMachineTranslationClass(Translator.class);
        // Before the machine translation pane exists, so that the watch hears of each entry first.
        CoreEvents.registerEntryEventListener(EDITOR);
        CoreEvents.registerProjectChangeListener(EDITOR);
        CoreEvents.registerApplicationEventListener(new IApplicationEventListener() {
            @Override
            public void onApplicationStartup() {
                addMenuItem(Core.getMainWindow());
            }

            @Override
            public void onApplicationShutdown() {
                // OmegaT may exit before it delivers this. It does wait for unloadPlugins.
            }
        });
    }

    public static void unloadPlugins() {
        EDITOR.leaveEntry();
        OUTBOX.close();
    }

    private static void addMenuItem(IMainWindow window) {
        JMenuItem item = new JMenuItem("Retouche...");
        item.addActionListener(event -> new SettingsDialog(window.getApplicationFrame()).setVisible(true));
        window.getMainMenu().getMachineTranslationMenu().add(item);
    }
}
