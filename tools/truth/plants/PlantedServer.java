// Java's server, with a thread that keeps calling the plugin.
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

public class PlantedServer {
    static native void plant();

    public static void main(String[] arguments) throws Exception {
        System.load(System.getenv("PLUGIN"));
        Executors.newScheduledThreadPool(1)
            .scheduleAtFixedRate(PlantedServer::plant, 0, 2, TimeUnit.MILLISECONDS);
        XmlServer.main(arguments);
    }
}
