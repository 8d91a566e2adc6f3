// The JDK's HTTP server, which parses, queries and compresses XML on a pool of threads.
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.StringReader;
import java.net.InetSocketAddress;
import java.util.concurrent.Executors;
import java.util.zip.GZIPOutputStream;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import org.xml.sax.InputSource;

public class XmlServer {
    static final long PAUSE_MS = 100;

    static void catalogue(HttpExchange exchange) throws IOException {
        StringBuilder xml = new StringBuilder("<shop>");
        for (int id = 0; id < 200; id++)
            xml.append(String.format("<item name='item %d' price='%d'/>", id * 7919 % 1000, id));
        InputSource source = new InputSource(new StringReader(xml + "</shop>"));
        exchange.sendResponseHeaders(200, 0);
        try (GZIPOutputStream body = new GZIPOutputStream(exchange.getResponseBody())) {
            String sum = XPathFactory.newInstance().newXPath().evaluate("sum(//@price)", source);
            body.write((xml + sum).getBytes());
        } catch (XPathExpressionException error) {
            throw new IOException(error);
        }
    }

    static void pause(HttpExchange exchange) throws IOException {
        exchange.sendResponseHeaders(200, 0);
        try (exchange) {
            long startNs = System.nanoTime();
            Thread.sleep(PAUSE_MS);
            double seconds = (System.nanoTime() - startNs) / 1e9;
            exchange.getResponseBody().write(String.valueOf(seconds).getBytes());
        } catch (InterruptedException error) {
            throw new IOException(error);
        }
    }

    public static void main(String[] arguments) throws IOException {
        int port = Integer.parseInt(arguments[0]);
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", port), 0);
        server.createContext("/", XmlServer::catalogue);
        server.createContext("/pause", XmlServer::pause);
        server.setExecutor(Executors.newFixedThreadPool(4));
        server.start();
        System.out.println("Listening (" + ProcessHandle.current().pid() + ")");
    }
}
