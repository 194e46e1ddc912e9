import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;

import javax.swing.SwingUtilities;

import org.omegat.core.Core;
import org.omegat.core.CoreEvents;
import org.omegat.core.data.IProject;
import org.omegat.core.data.PrepareTMXEntry;
import org.omegat.core.data.ProjectFactory;
import org.omegat.core.data.SourceTextEntry;
import org.omegat.core.data.TMXEntry;
import org.omegat.core.threads.IAutoSave;
import org.omegat.filters2.master.PluginUtils;
import org.omegat.gui.exttrans.IMachineTranslation;
import org.omegat.gui.main.IMainWindow;
import org.omegat.util.Preferences;
import org.omegat.util.ProjectFileStorage;
import org.omegat.util.RuntimePreferences;

/**
 * OmegaT without its window: its own plugin loader, projects, filters and events, with this class in the editor's
 * place. Each line of input is a command and each line of output an answer, as URL-encoded words.
 */
public class Driver {
    private static final List<String> notices = new CopyOnWriteArrayList<>();
    private static IMachineTranslation translator;
    private static SourceTextEntry active;

    /** A class of its own, because loading Core fixes the configuration folder. */
    private static class WindowlessCore extends Core {
        static void start() throws Exception {
            initializeConsole(new HashMap<>());
            setMainWindow(standIn(IMainWindow.class, Driver::record));
            saveThread = standIn(IAutoSave.class, (method, given) -> { });
        }
    }

    public static void main(String[] arguments) {
        try {
            run(arguments[0]);
        } catch (Throwable fault) {
            fault.printStackTrace();
        }
        System.exit(0); // OmegaT's threads would keep it alive, and the test waiting.
    }

    private static void run(String configuration) throws Exception {
        var answers = System.out;
        System.setOut(System.err);
        RuntimePreferences.setConfigDir(configuration);
        PluginUtils.loadPlugins(new HashMap<>());
        WindowlessCore.start();
        for (Class<?> found : PluginUtils.getMachineTranslationClasses()) {
            if (found.getName().startsWith("retouche.")) {
                translator = (IMachineTranslation) found.getConstructor().newInstance();
            }
        }
        var commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line; (line = commands.readLine()) != null;) {
            var words = Arrays.stream(line.split(" ", -1)).map(word -> URLDecoder.decode(word, UTF_8));
            List<String> answer = obey(words.toArray(String[]::new));
            SwingUtilities.invokeAndWait(() -> { }); // OmegaT delivers its events there.
            answer.forEach(word -> answers.print(URLEncoder.encode(word, UTF_8) + " "));
            answers.println();
        }
    }

    private static List<String> obey(String[] words) throws Exception {
        switch (words[0]) {
        case "prefer":
            Preferences.setPreference(words[1], words[2]);
            break;
        case "open":
            ProjectFactory.loadProject(ProjectFileStorage.loadProjectProperties(new File(words[1])), null, false);
            break;
        case "close":
            ProjectFactory.closeProject();
            break;
        case "choose":
            choose(Arrays.asList(words).subList(2, words.length), words[1].isEmpty() ? null : words[1]);
            break;
        case "activate":
            active = Core.getProject().getAllEntries().get(Integer.parseInt(words[1]) - 1);
            CoreEvents.fireEntryActivated(active);
            break;
        case "commit":
            var entry = new PrepareTMXEntry();
            entry.source = active.getSrcText();
            entry.translation = words[1];
            var link = words[2].isEmpty() ? null : TMXEntry.ExternalLinked.xAUTO;
            Core.getProject().setTranslation(active, entry, true, link);
            break;
        case "pane":
            return pane();
        case "notices":
            var shown = new ArrayList<>(notices);
            notices.clear();
            return shown;
        case "unload":
            PluginUtils.unloadPlugins();
            break;
        default:
            throw new IllegalArgumentException(words[0]);
        }
        return List.of();
    }

    /** The calls that the machine translation pane makes, in its order. */
    private static List<String> pane() throws Exception {
        if (!translator.isEnabled()) {
            return List.of();
        }
        var from = Core.getProject().getProjectProperties().getSourceLanguage();
        var to = Core.getProject().getProjectProperties().getTargetLanguage();
        String text = translator.getCachedTranslation(from, to, active.getSrcText());
        text = text != null ? text : translator.getTranslation(from, to, active.getSrcText());
        return text == null ? List.of() : List.of(text, translator.getName());
    }

    /** What the dialog's OK button does. */
    private static void choose(List<String> memories, String sendTo) throws Exception {
        Class<?> choice = translator.getClass().getClassLoader().loadClass("retouche.omegat.ProjectChoice");
        var make = choice.getDeclaredConstructor(List.class, String.class);
        Method save = choice.getDeclaredMethod("save", IProject.class);
        AccessibleObject.setAccessible(new AccessibleObject[] {make, save}, true);
        save.invoke(make.newInstance(memories, sendTo), Core.getProject());
    }

    private static void record(Method method, Object[] given) {
        String shown = Arrays.deepToString(given);
        if (shown.contains("Retouche")) {
            notices.add((method.getName().equals("displayErrorRB") ? "dialog " : "status ") + shown);
        }
    }

    private static <T> T standIn(Class<T> kind, BiConsumer<Method, Object[]> onCall) {
        return kind.cast(Proxy.newProxyInstance(kind.getClassLoader(), new Class<?>[] {kind}, (self, method, given) -> {
            onCall.accept(method, given);
            return null;
        }));
    }
}
